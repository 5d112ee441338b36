/* Vendors' tokens, which tell what they are by themselves. */
#include "store/record/secret_shapes.h"

/* In the order of strcmp, for the search below. */
static const struct token_shape {
    const char *prefix;
    const char *punctuation; /* that it may hold, beside letters and digits */
    size_t shortest;         /* after the prefix */
    bool common;             /* ordinary words start so too, so it must begin a word and look random */
} TOKEN_SHAPES[] = {
    {"A3T", "", 16, true},
    {"ABIA", "", 16, true},
    {"ABSK", "+/=_", 32, true},
    {"ACCA", "", 16, true},
    {"AGE-SECRET-KEY-1", "", 40, false},
    {"AIza", "_-", 30, true},
    {"AKCp", "", 30, true},
    {"AKIA", "", 16, true},
    {"API-", "", 26, true},
    {"AQVN", "_-=.", 20, true},
    {"ASIA", "", 16, true},
    {"ATATT3", "_-=.", 20, true},
    {"CLOJARS_", "", 30, true},
    {"EAAC", "", 30, true},
    {"EAAM", "", 30, true},
    {"EZAK", "", 30, true},
    {"EZTK", "", 30, true},
    {"FLWSECK-", "_-=.", 20, true},
    {"FLWSECK_TEST-", "_-=.", 20, true},
    {"GOCSPX-", "_-", 20, false},
    {"GR1348941", "_-.", 20, false},
    {"HRKU-", "_-=.", 20, true},
    {"LTAI", "", 16, true},
    {"NRAK-", "_-=.", 20, true},
    {"NRII-", "_-=.", 20, true},
    {"PMAK-", "_-=.", 20, true},
    {"SG.", "_-.=", 50, true},
    {"ZXlKaGJHY2lPaU", "+/=_", 32, true},
    {"api_org_", "", 30, true},
    {"bedrock-api-key-", "+/=_", 32, true},
    {"cmVmd", "", 30, true},
    {"dapi", "", 30, true},
    {"dckr_pat_", "_-", 20, false},
    {"discord.com/api/webhooks/", "_-/", 40, false},
    {"dnkey-", "_-=.", 20, true},
    {"doo_v1_", "", 30, true},
    {"dop_v1_", "", 40, false},
    {"dor_v1_", "", 30, true},
    {"dp.pt.", "", 30, true},
    {"dp.st.", "", 30, true},
    {"dt0c01.", "_-=.", 20, true},
    {"duffel_live_", "_-=.", 20, true},
    {"duffel_test_", "_-=.", 20, true},
    {"eyJrIjoi", "+/=_", 32, true},
    {"fio-u-", "_-=.", 20, true},
    {"fm1a_", "+/=_", 32, true},
    {"fm1r_", "+/=_", 32, true},
    {"fm2_", "+/=_", 32, true},
    {"fo1_", "_-=.", 20, true},
    {"gho_", "", 20, false},
    {"ghp_", "", 20, false},
    {"ghr_", "", 20, false},
    {"ghs_", "", 20, false},
    {"ghu_", "", 20, false},
    {"github_pat_", "_", 20, false},
    {"glagent-", "_-.", 20, false},
    {"glc_", "+/=_", 32, true},
    {"glcbt-", "_-.", 20, false},
    {"gldt-", "_-.", 20, false},
    {"glffct-", "_-.", 20, false},
    {"glft-", "_-.", 20, false},
    {"glimt-", "_-.", 20, false},
    {"gloas-", "_-.", 20, false},
    {"glpat-", "_-.", 20, false},
    {"glptt-", "_-.", 20, false},
    {"glrt-", "_-.", 20, false},
    {"glsa_", "_-=.", 20, true},
    {"glsoat-", "_-.", 20, false},
    {"gsk_", "", 30, true},
    {"hf_", "", 30, true},
    {"hooks.slack.com/services/", "/", 20, false},
    {"hooks.slack.com/triggers/", "/", 20, false},
    {"hooks.slack.com/workflows/", "/", 20, false},
    {"hvb.", "_-=.", 20, true},
    {"hvs.", "_-=.", 20, true},
    {"ico-", "", 30, true},
    {"lin_api_", "", 30, true},
    {"npm_", "", 30, true},
    {"ntn_", "", 30, true},
    {"ops_eyJ", "+/=_", 32, true},
    {"p8e-", "", 30, true},
    {"pat.", "_-.", 60, true},
    {"pnu_", "", 30, true},
    {"pplx-", "", 30, true},
    {"pscale_oauth_", "_-=.", 20, true},
    {"pscale_pw_", "_-=.", 20, true},
    {"pscale_tkn_", "_-=.", 20, true},
    {"pul-", "", 30, true},
    {"pypi-AgE", "_-", 30, false},
    {"rdme_", "", 30, true},
    {"rk_live_", "", 16, false},
    {"rk_prod_", "", 16, false},
    {"rk_test_", "", 16, false},
    {"rubygems_", "", 30, true},
    {"s-s4t2", "_-=.", 20, true},
    {"sat.", "_-.", 60, true},
    {"sgp_", "_-=.", 20, true},
    {"sha256~", "_-=.", 20, true},
    {"shippo_live_", "", 30, true},
    {"shippo_test_", "", 30, true},
    {"shpat_", "", 30, false},
    {"shpca_", "", 30, true},
    {"shppa_", "", 30, true},
    {"shpss_", "", 30, true},
    {"sk-", "_-", 20, true},
    {"sk-ant-", "_-", 20, false},
    {"sk-proj-", "_-", 20, false},
    {"sk_live_", "", 16, false},
    {"sk_prod_", "", 16, false},
    {"sk_test_", "", 16, false},
    {"sm_aat_", "", 16, false},
    {"sm_pat_", "", 16, false},
    {"sm_sat_", "", 16, false},
    {"sntrys_", "+/=_", 32, true},
    {"sntryu_", "", 30, true},
    {"sq0atp-", "_-=.", 20, true},
    {"sq0csp-", "_-=.", 20, true},
    {"sqa_", "", 30, true},
    {"sqp_", "", 30, true},
    {"squ_", "", 30, true},
    {"tfp_", "_-=.", 20, true},
    {"tk-us-", "_-=.", 20, true},
    {"v1.0-", "-", 120, true},
    {"webhook.office.com/webhookb2/", "-@/", 60, false},
    {"whsec_", "+/=", 24, false},
    {"xai-", "", 30, true},
    {"xapp-", "-", 16, true},
    {"xkeysib-", "_-=.", 20, true},
    {"xoxa-", "-", 10, false},
    {"xoxb-", "-", 10, false},
    {"xoxe-", "-", 10, false},
    {"xoxe.xoxb-", "-", 10, false},
    {"xoxe.xoxp-", "-", 10, false},
    {"xoxo-", "-", 10, false},
    {"xoxp-", "-", 10, false},
    {"xoxr-", "-", 10, false},
    {"xoxs-", "-", 10, false},
    {"ya29.", "_-.", 20, false},
};

/* Those whose mark is not at their start. */
static const struct inner_shape {
    const char *mark, *punctuation;
    size_t least_before, most_before, least_after, most_after;
} INNER_SHAPES[] = {
    {":AA", "_-", 8, 12, 33, 33},         /* Telegram */
    {".atlasv1.", "_-=", 14, 14, 60, 90}, /* Terraform */
    {"-us", "", 32, 32, 1, 2},            /* Mailchimp */
    {"Q~", "_~.-", 4, 4, 31, 35},         /* Microsoft Entra */
};

/* The first shape whose prefix starts with these two bytes or later ones. */
static const struct token_shape *first_shape(const char *at)
{
    size_t low = 0, high = COUNT_OF(TOKEN_SHAPES);
    while (low < high) {
        size_t middle = (low + high) / 2;
        const char *prefix = TOKEN_SHAPES[middle].prefix;
        if (prefix[0] < at[0] || (prefix[0] == at[0] && prefix[1] < at[1]))
            low = middle + 1;
        else
            high = middle;
    }
    return TOKEN_SHAPES + low;
}

/* A name in code is long and has digits too, but its words are parted by punctuation. */
static bool has_long_word(const char *at, size_t length)
{
    enum {
        LONG_WORD = 12
    };
    size_t run = 0;
    for (size_t i = 0; i < length && run < LONG_WORD; i++)
        run = is_alphanumeric(at[i]) ? run + 1 : 0;
    return run == LONG_WORD;
}

const char *match_token(const char *text, const char *at)
{
    const struct token_shape *end = TOKEN_SHAPES + COUNT_OF(TOKEN_SHAPES);
    for (const struct token_shape *shape = first_shape(at);
         shape < end && shape->prefix[0] == at[0] && shape->prefix[1] == at[1]; shape++) {
        const char *body = text_after(at, shape->prefix);
        if (!body)
            continue;
        size_t length = run_length(body, shape->punctuation, LOOK_AHEAD);
        bool cut = is_cut(body + length) || (!body[length] && !shape->common); /* some clients leave no mark */
        if (length < shape->shortest && !(length && cut))
            continue;
        if (!shape->common ||
            (begins_word(text, at) && looks_random(body, length) && (cut || has_long_word(body, length))))
            return body + run_length(body, shape->punctuation, SIZE_MAX);
    }
    return NULL;
}

const char *match_token_by_inside(const char *floor, const char *at, const char **start)
{
    for (const struct inner_shape *shape = INNER_SHAPES; shape < INNER_SHAPES + COUNT_OF(INNER_SHAPES); shape++) {
        const char *body = *at == *shape->mark ? text_after(at, shape->mark) : NULL;
        if (!body)
            continue;
        size_t before = 0, after = run_length(body, shape->punctuation, LOOK_AHEAD);
        while (at - before > floor && before <= shape->most_before && is_alphanumeric(*(at - before - 1)))
            before++;
        if (before >= shape->least_before && before <= shape->most_before && after >= shape->least_after &&
            after <= shape->most_after) {
            *start = at - before;
            return body + after;
        }
    }
    return NULL;
}
