#include "store/price/prices.h"

#include "store/price/listing.h"
#include "store/price/model_name.h"
#include "store/record/logged_cost.h"
#include "store/util/file.h"
#include "store/util/json.h"
#include "store/util/map.h"
#include "store/util/text.h"

#include <math.h>
#include <string.h>

#define WEB_SEARCH_USD 0.01

extern const char PRICES_JSON[];

const char *const COST_BASIS_NAMES[] = {"unknown", "estimated", "billed", NULL};
const char *const PRICE_SOURCE_NAMES[] = {"bundled", "imported", "config", NULL};

struct prices {
    struct table {
        struct arena arena;
        LIST(struct price_listing) listings;
        struct map listing_by_name;
        LIST(const struct price *) found;
        struct map found_by_spelling;
        struct buf last_spelling; /* requests come in runs of one model */
        const struct price *last_found;
        const char *trouble;
    } * table; /* behind a pointer, since a look-up adds to it */
};

static struct price_listing *listing_of(struct table *table, const char *model)
{
    size_t at = (size_t)*map_at(&table->listing_by_name, model_name_parse(model).key, (int64_t)table->listings.count);
    if (at == table->listings.count)
        LIST_ADD(table->listings, price_listing_empty(arena_strdup(&table->arena, model)));
    return &table->listings.items[at];
}

static struct price_listing read_listing(const cJSON *model)
{
    struct price_listing listing = price_listing_empty(model->string);
    for (int field = 0; field < LISTED_FIELD_COUNT; field++) {
        double value = json_number(model, LISTED_FIELD_NAMES[field], NAN);
        if (value >= 0 && value <= LISTED_MOST)
            listing.fields[field] = value;
    }
    return listing;
}

static bool add_bundled(struct table *table, struct error *err)
{
    cJSON *bundled = json_parse(PRICES_JSON, err);
    if (!bundled)
        return false;
    const cJSON *model, *models = json_object(bundled, "models");
    cJSON_ArrayForEach (model, models) {
        struct price_listing *listing = listing_of(table, model->string), given = read_listing(model);
        listing->as_of = arena_strdup(&table->arena, json_text(model, "as_of"));
        memcpy(listing->fields, given.fields, sizeof given.fields);
        if (json_text(model, "alias"))
            map_put(&table->listing_by_name, model_name_parse(json_text(model, "alias")).key,
                    listing - table->listings.items);
    }
    cJSON_Delete(bundled);
    return true;
}

/* An imported price replaces a bundled one only if it is the maker's own and no older, so that neither a reseller's
 * markup nor an import from before an upgrade wins. The rates are replaced as a whole; what is no rate stays where the
 * import lacks it. */
static void add_imported_model(struct table *table, const cJSON *model, const char *as_of)
{
    struct price_listing given = read_listing(model);
    if (!price_listing_is_whole(&given))
        return;
    struct price_listing *listing = listing_of(table, model->string);
    if (listing->as_of && (json_true(model, "resold") || strcmp(as_of, listing->as_of) < 0))
        return;
    for (int field = 0; field < LISTED_FIELD_COUNT; field++)
        if (field < LISTED_FAST || !isnan(given.fields[field]))
            listing->fields[field] = given.fields[field];
    listing->as_of = as_of;
    listing->source = PRICE_IMPORTED;
}

static void add_imported(struct table *table, const struct settings *settings)
{
    const char *path = prices_imported_path(settings, &table->arena);
    if (!file_exists(path))
        return;
    cJSON *imported = json_parse_file(path, NULL);
    const cJSON *model, *models = json_object(imported, "models");
    const char *as_of = arena_strdup(&table->arena, json_text(imported, "as_of"));
    if (models && as_of && json_int(imported, "version", 0) == IMPORTED_PRICES_VERSION) {
        cJSON_ArrayForEach (model, models)
            add_imported_model(table, model, as_of);
    } else {
        table->trouble =
            arena_printf(&table->arena, "%s cannot be read and is left out; import the prices again.", path);
    }
    cJSON_Delete(imported);
}

static bool add_entry(struct table *table, const struct settings *settings, const struct config_entry *entry,
                      const char *model, struct error *err)
{
    int field = name_index(LISTED_FIELD_NAMES, entry->key);
    if (!*model)
        return config_error(settings, entry->line, err, "[price] needs the model's name, as in [price gpt-5.4]");
    if (field < 0)
        return config_error(settings, entry->line, err, "[%s] has no key '%s'", entry->section, entry->key);
    const char *digits = entry->value + (*entry->value == '$');
    char *end;
    double value = strtod(digits, &end);
    if (end == digits || *end || !(value >= 0 && value <= LISTED_MOST))
        return config_error(settings, entry->line, err, "%s is a number from 0 to 1000000000, not '%s'", entry->key,
                            entry->value);
    struct price_listing *listing = listing_of(table, model);
    listing->fields[field] = value;
    listing->line = entry->line;
    if (field != LISTED_CONTEXT_WINDOW) {
        listing->as_of = NULL;
        listing->source = PRICE_CONFIGURED;
    }
    return true;
}

static bool add_configured(struct table *table, const struct settings *settings, struct error *err)
{
    LIST_EACH (const struct config_entry, entry, settings->config) {
        const char *model = text_after(entry->section, "price");
        if (model && !add_entry(table, settings, entry, text_skip_space(model), err))
            return false;
    }
    LIST_EACH (const struct price_listing, listing, table->listings) {
        if (isnan(listing->fields[LISTED_INPUT]) || isnan(listing->fields[LISTED_OUTPUT]))
            return config_error(settings, listing->line, err, "[price %s] needs input and output", listing->model);
        if (!price_listing_is_whole(listing))
            return config_error(settings, listing->line, err, "long_above needs long_input and long_output");
    }
    return true;
}

const char *prices_imported_path(const struct settings *settings, struct arena *arena)
{
    return arena_printf(arena, "%s/prices.json", settings->data_folder);
}

struct prices *prices_load(const struct settings *settings, struct error *err)
{
    struct prices *prices = xmalloc(sizeof *prices);
    prices->table = xcalloc(1, sizeof *prices->table);
    if (add_bundled(prices->table, err)) {
        add_imported(prices->table, settings);
        if (add_configured(prices->table, settings, err))
            return prices;
    }
    prices_free(prices);
    return NULL;
}

const char *prices_trouble(const struct prices *prices)
{
    return prices->table->trouble;
}

void prices_list_models(const struct prices *prices, struct strings *out)
{
    LIST_EACH (const struct price_listing, listing, prices->table->listings)
        LIST_ADD(*out, listing->model);
}

void prices_free(struct prices *prices)
{
    if (!prices)
        return;
    arena_release(&prices->table->arena);
    LIST_RELEASE(prices->table->listings);
    map_release(&prices->table->listing_by_name);
    LIST_RELEASE(prices->table->found);
    map_release(&prices->table->found_by_spelling);
    buf_release(&prices->table->last_spelling);
    free(prices->table);
    free(prices);
}

static double given_or(double value, double otherwise)
{
    return isnan(value) ? otherwise : value;
}

/* Cached tokens that have no rate of their own are charged as input. */
static struct rates rates_of(const double *fields, double factor)
{
    double input = given_or(fields[LISTED_INPUT], 0), cache_write = given_or(fields[LISTED_CACHE_WRITE], input);
    return (struct rates){
        .input = factor * input,
        .cache_read = factor * given_or(fields[LISTED_CACHE_READ], input),
        .cache_write = factor * cache_write,
        .cache_write_1h = factor * given_or(fields[LISTED_CACHE_WRITE_1H], cache_write),
        .output = factor * given_or(fields[LISTED_OUTPUT], 0),
    };
}

static const struct price *work_out(struct table *table, const char *model)
{
    struct model_name name = model_name_parse(model);
    int64_t at;
    bool exact = map_get(&table->listing_by_name, name.key, &at);
    if (!exact && !map_get(&table->listing_by_name, name.standard_key, &at))
        return NULL;
    const struct price_listing *listing = &table->listings.items[at];
    double fast = given_or(listing->fields[LISTED_FAST], 0);
    double factor = !exact && fast > 0 ? fast : 1;
    struct price *price = arena_alloc(&table->arena, sizeof *price);
    *price = (struct price){
        .model = exact ? listing->model : arena_printf(&table->arena, "%s-fast", listing->model),
        .rates = rates_of(listing->fields, factor),
        .long_context_above = (int64_t)given_or(listing->fields[LISTED_LONG_ABOVE], 0),
        .long_context = rates_of(listing->fields + LISTED_LONG, factor),
        .is_floor = !exact && fast <= 0,
        .context_window = (int64_t)given_or(listing->fields[LISTED_CONTEXT_WINDOW], 0),
        .source = listing->source,
        .as_of = listing->as_of,
    };
    price->fast_multiplier = text_ends_with(price->model, "-fast") ? 1 : fast;
    return price;
}

const struct price *prices_find(const struct prices *prices, const char *model)
{
    struct table *table = prices->table;
    if (!model)
        return NULL;
    if (table->last_spelling.data && strcmp(model, table->last_spelling.data) == 0)
        return table->last_found;
    size_t at = (size_t)*map_at(&table->found_by_spelling, hash_text(model), (int64_t)table->found.count);
    if (at == table->found.count)
        LIST_ADD(table->found, work_out(table, model));
    buf_truncate(&table->last_spelling, 0);
    buf_puts(&table->last_spelling, model);
    return table->last_found = table->found.items[at];
}

int64_t prices_context_window(const struct prices *prices, const char *model)
{
    const struct price *price = prices_find(prices, model);
    int64_t listed = price ? price->context_window : 0;
    return model_name_parse(model).has_million ? MAX(listed, 1000000) : listed;
}

static double known(int64_t count)
{
    return count > 0 ? (double)count : 0;
}

static double tokens_usd(const struct rates *rates, const struct usage *usage)
{
    double read = known(usage->cache_read), written = known(usage->cache_write);
    double written_1h = MIN(known(usage->cache_write_1h), written);
    double fresh = MAX(known(usage->input) - read - written, 0);
    double micro_usd = fresh * rates->input + read * rates->cache_read + (written - written_1h) * rates->cache_write +
                       written_1h * rates->cache_write_1h + known(usage->output) * rates->output;
    return micro_usd / 1e6;
}

static double searches_usd(const struct usage *usage)
{
    return known(usage->web_searches) * WEB_SEARCH_USD;
}

static bool has_tokens(const struct usage *usage)
{
    return usage->input >= 0 || usage->output >= 0;
}

struct cost prices_cost(const struct prices *prices, const struct usage *usage)
{
    if (usage->flags & USAGE_BILLED)
        return (struct cost){.usd = known(usage->nano_aiu) / NANO_AIU_PER_USD, .basis = COST_BILLED};
    const struct price *price = prices_find(prices, usage->model);
    if (!price || !has_tokens(usage))
        return (struct cost){.basis = COST_UNKNOWN};

    struct cost cost = {.basis = COST_ESTIMATED, .is_floor = price->is_floor};
    double factor = 1;
    if ((usage->flags & USAGE_FAST) && price->fast_multiplier > 0)
        factor = price->fast_multiplier;
    else if (usage->flags & USAGE_FAST)
        cost.is_floor = true;

    /* The higher tier is for one large request, which a total says nothing about. */
    bool one_request = !(usage->flags & USAGE_SUMMED) && usage->requests <= 1;
    bool is_long = one_request && price->long_context_above && usage->input > price->long_context_above;
    cost.usd = factor * tokens_usd(is_long ? &price->long_context : &price->rates, usage) + searches_usd(usage);
    return cost;
}

/* A client logs one total for a model, and that total may hold more than the session's own requests (a fork inherits
 * its parent's) or fewer (a killed run writes none). So it is not added as it stands. It sets the level of a price
 * whose proportions are the usual ones, and each request is charged at that. Where the tokens are those of the total,
 * the requests then add up to the total exactly. */
struct cost prices_cost_or_logged(const struct prices *prices, const struct usage *usage, const char *logged_costs)
{
    static const struct rates PROPORTIONS = {
        .input = 1, .cache_read = 0.1, .cache_write = 1.25, .cache_write_1h = 1.25, .output = 5};
    struct cost cost = prices_cost(prices, usage);
    struct logged_cost logged;
    if (cost.basis != COST_UNKNOWN || !has_tokens(usage) || !logged_costs_find(logged_costs, usage->model, &logged))
        return cost;
    double weight = tokens_usd(&PROPORTIONS, &logged.usage), usd = logged.usd - searches_usd(&logged.usage);
    if (weight <= 0 || usd <= 0)
        return cost;
    return (struct cost){.usd = usd * tokens_usd(&PROPORTIONS, usage) / weight + searches_usd(usage),
                         .basis = COST_ESTIMATED,
                         .is_logged = true};
}
