#include "store/price/price_import.h"

#include "store/price/listing.h"
#include "store/price/model_name.h"
#include "store/util/file.h"
#include "store/util/json.h"
#include "store/util/map.h"
#include "store/util/text.h"
#include "store/util/timestamp.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

enum {
    LONGEST_NAME = 200
};

/* Providers that sell their own models, as either list names them. */
static const char *const MAKERS[] = {"anthropic", "openai",  "google",   "gemini",    "vertex_ai-language-models",
                                     "xai",       "mistral", "deepseek", "moonshot",  "moonshotai",
                                     "minimax",   "zai",     "alibaba",  "dashscope", "cohere",
                                     NULL};

/* LiteLLM's keys for the rates from LISTED_INPUT on. */
static const char *const LITELLM_RATES[LISTED_LONG] = {
    "input_cost_per_token", "cache_read_input_token_cost", "cache_creation_input_token_cost",
    "cache_creation_input_token_cost_above_1hr", "output_cost_per_token"};

struct offer {
    struct price_listing listing;
    bool resold;
};

struct offers {
    LIST(struct offer) best;
    struct map place_by_name;
};

static double sane(double value)
{
    return value >= 0 && value <= LISTED_MOST ? value : NAN;
}

/* Both lists have a model many times: at each reseller, in each region, and by each release date. The maker's own
 * counts, and then the shortest name, which is the undated one. A price of nothing is a plan's or a local model's, and
 * is no price. */
static void consider(struct offers *offers, struct price_listing listing, const char *provider)
{
    double *fields = listing.fields;
    if (!price_listing_is_whole(&listing))
        fields[LISTED_LONG_ABOVE] = NAN;
    if (!price_listing_is_whole(&listing) || fields[LISTED_INPUT] + fields[LISTED_OUTPUT] <= 0 ||
        strlen(listing.model) > LONGEST_NAME)
        return;
    struct model_name name = model_name_parse(listing.model);
    /* Anthropic charges twice the input rate, and not every list says so. */
    for (double *rates = fields; name.is_claude && rates <= fields + LISTED_LONG; rates += LISTED_LONG)
        if (isnan(rates[LISTED_CACHE_WRITE_1H]))
            rates[LISTED_CACHE_WRITE_1H] = 2 * rates[LISTED_INPUT];

    struct offer offer = {.listing = listing, .resold = !text_is_one_of(provider, MAKERS)};
    size_t at = (size_t)*map_at(&offers->place_by_name, name.key, (int64_t)offers->best.count);
    if (at == offers->best.count) {
        LIST_ADD(offers->best, offer);
        return;
    }
    struct offer *best = &offers->best.items[at];
    if (offer.resold == best->resold ? strlen(listing.model) < strlen(best->listing.model) : best->resold)
        *best = offer;
}

/* The lowest N of the keys input_cost_per_token_above_Nk_tokens, or 0. */
static long litellm_threshold(const cJSON *model)
{
    long lowest = 0;
    const cJSON *member;
    cJSON_ArrayForEach (member, model) {
        const char *digits = text_after(member->string, "input_cost_per_token_above_");
        char *end = NULL;
        long thousands = digits ? strtol(digits, &end, 10) : 0;
        if (thousands > 0 && text_equal(end, "k_tokens") && (!lowest || thousands < lowest))
            lowest = thousands;
    }
    return lowest;
}

static void read_litellm_model(struct offers *offers, const cJSON *model)
{
    struct price_listing listing = price_listing_empty(model->string);
    long threshold = litellm_threshold(model);
    for (int rate = 0; rate < LISTED_LONG; rate++) {
        char key[100];
        snprintf(key, sizeof key, "%s_above_%ldk_tokens", LITELLM_RATES[rate], threshold);
        listing.fields[rate] = sane(1e6 * json_number(model, LITELLM_RATES[rate], NAN));
        listing.fields[LISTED_LONG + rate] = sane(1e6 * json_number(model, key, NAN));
    }
    if (threshold)
        listing.fields[LISTED_LONG_ABOVE] = sane(1000 * (double)threshold);
    if (listing.fields[LISTED_INPUT] > 0)
        listing.fields[LISTED_FAST] =
            sane(1e6 * json_number(model, "input_cost_per_token_priority", NAN) / listing.fields[LISTED_INPUT]);
    listing.fields[LISTED_CONTEXT_WINDOW] = sane(json_number(model, "max_input_tokens", NAN));
    const char *mode = json_text(model, "mode");
    if (!mode || text_is_one_of(mode, (const char *const[]){"chat", "responses", "completion", NULL}))
        consider(offers, listing, json_text(model, "litellm_provider"));
}

/* models.dev names the rates as we do. */
static void read_rates(const cJSON *cost, double *rates)
{
    for (int rate = 0; rate < LISTED_LONG; rate++)
        rates[rate] = sane(json_number(cost, LISTED_FIELD_NAMES[rate], NAN));
}

static void read_models_dev_model(struct offers *offers, const cJSON *model, const char *provider)
{
    struct price_listing listing = price_listing_empty(model->string);
    read_rates(json_object(model, "cost"), listing.fields);
    const cJSON *tiers = json_array(model, "cost.tiers");
    const cJSON *tier = tiers && tiers->child ? tiers->child : json_object(model, "cost.context_over_200k");
    if (tier) {
        read_rates(tier, listing.fields + LISTED_LONG);
        listing.fields[LISTED_LONG_ABOVE] = sane(json_number(tier, "tier.size", tiers && tiers->child ? NAN : 200000));
    }
    if (listing.fields[LISTED_INPUT] > 0)
        listing.fields[LISTED_FAST] =
            sane(json_number(model, "experimental.modes.fast.cost.input", NAN) / listing.fields[LISTED_INPUT]);
    listing.fields[LISTED_CONTEXT_WINDOW] = sane(json_number(model, "limit.context", NAN));
    consider(offers, listing, provider);
}

/* LiteLLM's members are models, and models.dev's are providers that have `models`. Gives the format's name. */
static const char *read_list(struct offers *offers, const cJSON *list)
{
    const char *format = "LiteLLM";
    const cJSON *member, *model;
    cJSON_ArrayForEach (member, json_object(list, "")) {
        const cJSON *models = json_object(member, "models");
        if (!models) {
            read_litellm_model(offers, member);
            continue;
        }
        format = "models.dev";
        cJSON_ArrayForEach (model, models)
            read_models_dev_model(offers, model, member->string);
    }
    return format;
}

static void put_offer(struct buf *out, const struct offer *offer)
{
    const char *slash = strrchr(offer->listing.model, '/');
    json_begin_object(out, slash ? slash + 1 : offer->listing.model);
    /* Rounding takes off the noise that a rate for one token leaves. */
    for (int field = 0; field < LISTED_FIELD_COUNT; field++)
        if (!isnan(offer->listing.fields[field]))
            json_put_number(out, LISTED_FIELD_NAMES[field], round(offer->listing.fields[field] * 1e6) / 1e6);
    if (offer->resold)
        json_put_bool(out, "resold", true);
    json_end_object(out);
}

static bool save(const struct settings *settings, const struct offers *offers, int64_t as_of_ms, struct error *err)
{
    struct buf json = {0};
    json_begin_object(&json, NULL);
    json_put_int(&json, "version", IMPORTED_PRICES_VERSION);
    json_put_text(&json, "as_of", time_local(as_of_ms, "%Y-%m").text);
    json_begin_object(&json, "models");
    LIST_EACH (const struct offer, offer, offers->best)
        put_offer(&json, offer);
    json_end_object(&json);
    json_end_object(&json);
    struct arena arena = {0};
    bool ok = folder_make(settings->data_folder, err) &&
              file_replace(prices_imported_path(settings, &arena), json.data, json.length, FILE_SYNCED, err);
    arena_release(&arena);
    buf_release(&json);
    return ok;
}

bool prices_import(const struct settings *settings, const char *path, int64_t now_ms, struct price_import *out,
                   struct error *err)
{
    struct buf text = {0};
    struct error cause;
    if (!file_read(path, JSON_RECORD_LIMIT, &text, err)) {
        buf_release(&text);
        return false;
    }
    cJSON *list = json_parse(buf_text(&text), &cause);
    buf_release(&text);
    if (!list)
        return error_set(err, ERROR_FAILED, "%s: %s", path, cause.message);

    struct offers offers = {0};
    out->format = read_list(&offers, list);
    out->models = (int64_t)offers.best.count;
    bool ok = out->models
                  ? save(settings, &offers, now_ms, err)
                  : error_set(err, ERROR_FAILED, "%s holds no prices in the form of LiteLLM or models.dev", path);
    LIST_RELEASE(offers.best);
    map_release(&offers.place_by_name);
    cJSON_Delete(list);
    return ok;
}
