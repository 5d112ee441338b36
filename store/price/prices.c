#include "store/price/prices.h"

#include "store/util/json.h"
#include "store/util/map.h"
#include "store/util/text.h"

#include <ctype.h>
#include <math.h>
#include <string.h>

#define WEB_SEARCH_USD 0.01
#define DIGITS "0123456789"

extern const char PRICES_JSON[];

const char *const COST_BASIS_NAMES[] = {"unknown", "estimated", "billed", NULL};

/* The keys of a model, in prices.json and in the config alike. */
enum field {
    FIELD_INPUT,
    FIELD_CACHE_READ,
    FIELD_CACHE_WRITE,
    FIELD_CACHE_WRITE_1H,
    FIELD_OUTPUT,
    FIELD_LONG, /* the same five again */
    FIELD_LONG_ABOVE = 2 * FIELD_LONG,
    FIELD_FAST,
    FIELD_COUNT,
};

static const char *const FIELD_NAMES[] = {"input",
                                          "cache_read",
                                          "cache_write",
                                          "cache_write_1h",
                                          "output",
                                          "long_input",
                                          "long_cache_read",
                                          "long_cache_write",
                                          "long_cache_write_1h",
                                          "long_output",
                                          "long_above",
                                          "fast_multiplier",
                                          NULL};

struct listing {
    const char *model, *as_of;
    double fields[FIELD_COUNT]; /* NaN where none was given */
    int line;                   /* in the config */
};

struct prices {
    struct table {
        struct arena arena;
        LIST(struct listing) listings;
        struct map listing_by_name;
        LIST(const struct price *) found;
        struct map found_by_spelling;
    } * table; /* behind a pointer, since a look-up adds to it */
};

static bool is_number_of(const char *word, size_t digits)
{
    return strlen(word) == digits && strspn(word, DIGITS) == digits;
}

/* copilot/…, litellm/anthropic/…, us.anthropic.… */
static char *skip_providers(char *name)
{
    char *slash = strrchr(name, '/');
    name = slash ? slash + 1 : name;
    for (size_t length;; name += length + 1) {
        length = strspn(name, "abcdefghijklmnopqrstuvwxyz");
        if (!length || name[length] != '.' || !isalpha((unsigned char)name[length + 1]))
            return name;
    }
}

/* The words that tell one model from another: no provider, release date, context size or "preview". */
static void split_name(char *name, struct strings *words)
{
    for (char *at = name; *at; at++)
        *at = (char)tolower((unsigned char)*at);
    name[strcspn(name, "[")] = '\0';
    if (text_ends_with(name, "-v1:0"))
        name[strlen(name) - strlen("-v1:0")] = '\0';
    char *state;
    for (char *word = strtok_r(skip_providers(name), " .-_@()", &state); word; word = strtok_r(NULL, " .-_@()", &state))
        if (!is_number_of(word, 8) && !text_is_one_of(word, (const char *const[]){"preview", "mode", NULL}))
            LIST_ADD(*words, word);
    const char **end = words->items ? words->items + words->count : NULL;
    if (words->count > 3 && is_number_of(end[-3], 4) && is_number_of(end[-2], 2) && is_number_of(end[-1], 2))
        words->count -= 3;
}

/* Equal for all spellings of one model. Claude's version stands before or after its family, so there it counts apart.
 */
static uint64_t name_key(const char *model, bool without_fast)
{
    char *copy = xstrdup(model);
    struct strings words = {0};
    split_name(copy, &words);
    words.count -= without_fast && words.count && text_equal(*LIST_LAST(words), "fast");
    uint64_t family = 0, version = 0;
    for (size_t i = 0; i < words.count; i++) {
        bool is_version = text_equal(words.items[0], "claude") && isdigit((unsigned char)*words.items[i]);
        uint64_t *key = is_version ? &version : &family;
        *key = hash_mix(*key, hash_text(words.items[i]));
    }
    LIST_RELEASE(words);
    free(copy);
    return hash_mix(family, version);
}

static struct listing *listing_of(struct table *table, const char *model)
{
    size_t at = (size_t)*map_at(&table->listing_by_name, name_key(model, false), (int64_t)table->listings.count);
    if (at == table->listings.count) {
        LIST_ADD(table->listings, (struct listing){.model = arena_strdup(&table->arena, model)});
        for (int field = 0; field < FIELD_COUNT; field++)
            LIST_LAST(table->listings)->fields[field] = NAN;
    }
    return &table->listings.items[at];
}

static bool add_bundled(struct table *table, struct error *err)
{
    cJSON *bundled = json_parse(PRICES_JSON, err);
    if (!bundled)
        return false;
    const cJSON *model, *models = json_object(bundled, "models");
    cJSON_ArrayForEach (model, models) {
        struct listing *listing = listing_of(table, model->string);
        listing->as_of = arena_strdup(&table->arena, json_text(model, "as_of"));
        for (int field = 0; field < FIELD_COUNT; field++)
            listing->fields[field] = json_number(model, FIELD_NAMES[field], NAN);
        if (json_text(model, "alias"))
            map_put(&table->listing_by_name, name_key(json_text(model, "alias"), false),
                    listing - table->listings.items);
    }
    cJSON_Delete(bundled);
    return true;
}

static bool add_entry(struct table *table, const struct settings *settings, const struct config_entry *entry,
                      const char *model, struct error *err)
{
    int field = name_index(FIELD_NAMES, entry->key);
    if (!*model)
        return config_error(settings, entry->line, err, "[price] needs the model's name, as in [price gpt-5.4]");
    if (field < 0)
        return config_error(settings, entry->line, err, "[%s] has no key '%s'", entry->section, entry->key);
    const char *digits = entry->value + (*entry->value == '$');
    char *end;
    double value = strtod(digits, &end);
    if (end == digits || *end || !(value >= 0 && value <= 1e9))
        return config_error(settings, entry->line, err, "%s is a number from 0 to 1000000000, not '%s'", entry->key,
                            entry->value);
    struct listing *listing = listing_of(table, model);
    listing->fields[field] = value;
    listing->line = entry->line;
    listing->as_of = NULL;
    return true;
}

static bool add_configured(struct table *table, const struct settings *settings, struct error *err)
{
    LIST_EACH (const struct config_entry, entry, settings->config) {
        const char *model = text_after(entry->section, "price");
        if (model && !add_entry(table, settings, entry, text_skip_space(model), err))
            return false;
    }
    LIST_EACH (const struct listing, listing, table->listings) {
        const double *fields = listing->fields, *tier = fields + FIELD_LONG;
        if (isnan(fields[FIELD_INPUT]) || isnan(fields[FIELD_OUTPUT]))
            return config_error(settings, listing->line, err, "[price %s] needs input and output", listing->model);
        if (fields[FIELD_LONG_ABOVE] > 0 && (isnan(tier[FIELD_INPUT]) || isnan(tier[FIELD_OUTPUT])))
            return config_error(settings, listing->line, err, "long_above needs long_input and long_output");
    }
    return true;
}

struct prices *prices_load(const struct settings *settings, struct error *err)
{
    struct prices *prices = xmalloc(sizeof *prices);
    prices->table = xcalloc(1, sizeof *prices->table);
    if (add_bundled(prices->table, err) && add_configured(prices->table, settings, err))
        return prices;
    prices_free(prices);
    return NULL;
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
    double input = given_or(fields[FIELD_INPUT], 0), cache_write = given_or(fields[FIELD_CACHE_WRITE], input);
    return (struct rates){
        .input = factor * input,
        .cache_read = factor * given_or(fields[FIELD_CACHE_READ], input),
        .cache_write = factor * cache_write,
        .cache_write_1h = factor * given_or(fields[FIELD_CACHE_WRITE_1H], cache_write),
        .output = factor * given_or(fields[FIELD_OUTPUT], 0),
    };
}

static const struct price *work_out(struct table *table, const char *model)
{
    int64_t at;
    bool exact = map_get(&table->listing_by_name, name_key(model, false), &at);
    if (!exact && !map_get(&table->listing_by_name, name_key(model, true), &at))
        return NULL;
    const struct listing *listing = &table->listings.items[at];
    double fast = given_or(listing->fields[FIELD_FAST], 0), factor = exact ? 1 : fast;
    if (factor <= 0)
        return NULL;
    struct price *price = arena_alloc(&table->arena, sizeof *price);
    *price = (struct price){
        .model = exact ? listing->model : arena_printf(&table->arena, "%s-fast", listing->model),
        .rates = rates_of(listing->fields, factor),
        .long_context_above = (int64_t)given_or(listing->fields[FIELD_LONG_ABOVE], 0),
        .long_context = rates_of(listing->fields + FIELD_LONG, factor),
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
    size_t at = (size_t)*map_at(&table->found_by_spelling, hash_text(model), (int64_t)table->found.count);
    if (at == table->found.count)
        LIST_ADD(table->found, work_out(table, model));
    return table->found.items[at];
}

static double known(int64_t count)
{
    return count > 0 ? (double)count : 0;
}

struct cost prices_cost(const struct prices *prices, const struct usage *usage)
{
    if (usage->flags & USAGE_BILLED)
        return (struct cost){known(usage->nano_aiu) / NANO_AIU_PER_USD, COST_BILLED};
    const struct price *price = prices_find(prices, usage->model);
    double factor = price && usage->flags & USAGE_FAST ? price->fast_multiplier : 1;
    if (!price || factor <= 0 || (usage->input < 0 && usage->output < 0))
        return (struct cost){0, COST_UNKNOWN};

    /* The higher tier is for one large request, which a total says nothing about. */
    bool one_request = !(usage->flags & USAGE_SUMMED) && usage->requests <= 1;
    bool is_long = one_request && price->long_context_above && usage->input > price->long_context_above;
    const struct rates *rates = is_long ? &price->long_context : &price->rates;
    double read = known(usage->cache_read), written = known(usage->cache_write);
    double written_1h = MIN(known(usage->cache_write_1h), written);
    double fresh = MAX(known(usage->input) - read - written, 0);
    double micro_usd = fresh * rates->input + read * rates->cache_read + (written - written_1h) * rates->cache_write +
                       written_1h * rates->cache_write_1h + known(usage->output) * rates->output;
    return (struct cost){factor * micro_usd / 1e6 + known(usage->web_searches) * WEB_SEARCH_USD, COST_ESTIMATED};
}
