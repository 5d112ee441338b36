/* Measures masking, for the rates in docs/privacy.md. The shapes are those that gitleaks and detect-secrets describe,
 * in our own words; their random parts are drawn here, so that this file holds no token.
 *
 * In a template, «…» is the secret and ‹Xn› is n random characters: a for letters and digits, l for lower case and
 * digits, u for upper case and digits, h for hex, d for digits, b for base64 and w for URL-safe base64. */
#include "store/exchange/mask.h"
#include "store/util/text.h"
#include "tests/support/support.h"

#include <string.h>

enum {
    DRAWS = 20
};

static const char *const SECRETS[] = {
    /* Tokens that tell what they are. */
    "«ghp_‹a36›»", "«ghs_‹a36›»", "«github_pat_‹a22›_‹a59›»", "«glpat-‹w20›»", "«gldt-‹w20›»", "«glrt-‹w20›»",
    "«glptt-‹h40›»", "«GR1348941‹w20›»", "«sk-ant-api03-‹w93›AA»", "«sk-proj-‹w120›»", "«sk-‹a48›»", "«AKIA‹u16›»",
    "«ABSK‹b120›»", "«AIza‹w35›»", "«LTAI‹a20›»", "«xoxb-‹d12›-‹d12›-‹a24›»", "«xapp-1-‹u11›-‹d13›-‹h64›»",
    "«xoxe-1-‹u146›»", "https://«hooks.slack.com/services/T‹u8›/B‹u8›/‹a24›»", "«sk_live_‹a24›»", "«rk_test_‹a24›»",
    "«npm_‹a36›»", "«pypi-AgE‹w90›»", "«rubygems_‹h48›»", "«hf_‹a34›»", "«SG.‹w22›.‹w43›»", "«xkeysib-‹h64›-‹a16›»",
    "«doo_v1_‹h64›»", "«shpss_‹h32›»", "«AKCp‹a69›»", "«ATATT3‹w186›»", "«dapi‹h32›»", "«dp.pt.‹a43›»",
    "«glsa_‹a32›_‹h8›»", "«glc_‹b60›»", "«hvs.‹w95›»", "«lin_api_‹a40›»", "«ntn_‹d11›‹a35›»", "«PMAK-‹h24›-‹h34›»",
    "«pplx-‹a48›»", "«pscale_pw_‹w43›»", "«pul-‹h40›»", "«sntryu_‹h64›»", "«sq0csp-‹w43›»", "«sha256~‹w43›»",
    "«fm2_‹b110›»", "«‹d10›:AA‹w33›»", "«‹a14›.atlasv1.‹w67›»", "«‹h32›-us12»", "«‹a3›8Q~‹w34›»",
    "«eyJ‹w30›.eyJ‹w60›.‹w43›»", "«AGE-SECRET-KEY-1‹u58›»", "«M‹a23›.‹w6›.‹w27›»", "«SK‹h32›»",
    "«A3-‹u6›-‹u11›-‹u5›-‹u5›-‹u5›»",
    /* Settings. */
    "DB_PASSWORD=«‹a12›»", "DB_PASS=«‹l6›7x»", "export PGPASSWORD=«correcthorse»", "MYSQL_PWD=«‹a4›#‹a4›(&;‹a3›»",
    "DB_PASSWORD='«ab1&‹a20›»'", "DB_PASSWORD='«abcdefg1&‹a20›»'", "password = \"«ab1?‹a20›»\"", "password:\t«‹a20›»",
    "API_KEY\t= «‹a20›»", "SECRET_KEY = '«django-insecure-a1(&‹a20›»'", "password: `«‹a20›»`", "apiKey := \"«‹a20›»\"",
    "'password' => '«‹a20›»'", "os.environ[\"API_KEY\"] = \"«‹a20›»\"", "config['db']['passwd'] = '«‹a5›<>|‹a5›»'",
    "password: «T7!‹a5›,‹a3›{»", "password = \"«it's \\\"‹a8›9\\\"»\"", "passphrase: \"«blue horse 4battery staple»\"",
    "password = \"«swordfish»\"", "{\\\"client_secret\\\": \\\"«‹w32›»\\\"}", "password: «super_secret_123»",
    "cache_password=«john.doe1985»", "TOKEN ?= «‹h40›»", "**Password:** «‹a12›1»", "let api_key: &str = \"«‹a32›»\";",
    "char my_password[25] = \"«‹a12›»\";", "NSString *pwd = @\"«‹a12›4»\";", "if (password == \"«‹a12›4»\")",
    "std::string secret(\"«‹a16›4»\");", "private_key \"«‹a24›»\";", "define('DB_PASSWORD', '«‹a10›4»');",
    "<password>«‹a14›4»</password>", "<add key=\"ClearTextPassword\" value=\"«‹a14›4»\" />",
    "Server=db;Password=«‹a6›!4‹a4›»;Database=shop", "AccountKey=«‹b86›==»;EndpointSuffix=core",
    "contraseña = '«‹a12›»'", "//registry.example/:_authToken=«‹h8›-‹h4›-‹h4›-‹h4›-‹h12›»",
    "https://api.example/v1?access_token=«‹a32›»&page=2", "aws_secret_access_key = «‹b40›»", "DATADOG_KEY=«‹h32›»",
    "SECRET_KEY_BASE=«‹h128›»", "password_prod: «‹a24›»", "mailgun_key = \"«key-‹h32›»\"", "\"auth\": \"«‹b40›»\"",
    "machine git.example login dev password «‹a16›4»", "heroku = \"«‹h8›-‹h4›-‹h4›-‹h4›-‹h12›»\"",
    "if (\"«‹a12›»\" == password)", "data:\n  admin: «‹b24›»", "password: «swordfish»", "x = \"«‹b40›»\"",
    /* Headers, URLs and commands. */
    "{\"Authorization\": \"Basic «‹b24›»\"}", "{'Authorization': 'token «‹h40›»'}", "Authorization: ApiKey «‹b32›»",
    "headers[\"Authorization\"] = \"Bearer «‹a16›4»\"", "req.Header.Set(\"Authorization\", \"«‹h32›»\")",
    "-H 'X-Api-Key: «‹a32›»'", "Proxy-Authorization:\tBasic «‹b24›»", "Cookie: «_gitlab_session=‹h32›»; theme=dark",
    "amqp://guest:«‹a12›»@queue:5672", "psql --password «‹a10›4» shop", "login --password='«‹a4› & ‹a6›4»'",
    "deploy --api-key «‹h32›» --yes", "curl -u admin:«‹a5›$%‹a5›» https://x.example",
    "curl -s \\\n  --user 'me:«‹a12›»' x", "curl -u «‹h32›»: https://x.example", "mysql -u root -p«‹a12›» shop",
    "aws configure set aws_secret_access_key «‹b40›»", "ENV API_KEY «‹a16›4»", "set -gx NPM_TOKEN «‹h32›»",
    "aws_secret_access_key «‹b40›»", "aws configure set --profile shop aws_secret_access_key «‹b40›»",
    "aws configure --profile shop set aws_session_token  «‹b300›» && ls", "AWS_SECRET_ACCESS_KEY\t«‹b40›»",
    "gh secret set 'apiKey' «‹h32›»", "auth-token   «‹a32›4»;", "Log in with the token «‹a32›», please.",
    "db_password «‹a10›4»", "db_password «‹l4›/‹l4›4»", "aws_secret_access_key «‹l12›/‹l7›/‹l18›4»",
    "Use api_token «‹h40›» there", "  token «‹h40›»", "Use the secret «‹h64›» there", "aws_secret_access_key «‹a6›4»…",
    "CREATE USER shop IDENTIFIED BY '«‹a12›4»';", "Cookie: theme=dark; sid=«‹h32›»; lang=en",
    "sshpass -p '«‹a12›»' ssh host", "docker login -u me -p «‹a20›» registry.example", NULL};

/* Nothing marks these, or only a vendor's name, so finding them would mask too much else. */
static const char *const KNOWN_MISSES[] = {"«M‹a23›.‹w6›.‹w27›»",
                                           "«SK‹h32›»",
                                           "«A3-‹u6›-‹u11›-‹u5›-‹u5›-‹u5›»",
                                           "heroku = \"«‹h8›-‹h4›-‹h4›-‹h4›-‹h12›»\"",
                                           "if (\"«‹a12›»\" == password)",
                                           "data:\n  admin: «‹b24›»",
                                           "password: «swordfish»",
                                           "x = \"«‹b40›»\"",
                                           NULL};

static const char *const LOOK_ALIKES[] = {"password = request.form[\"password\"]",
                                          "password = getpass.getpass()",
                                          "password: string;",
                                          "Put the env token into the file.",
                                          "It is identified by 'name'.",
                                          "Set aws_secret_access_key in ~/.aws/credentials",
                                          "aws configure get aws_secret_access_key --profile=eu1a2b3c4d5e6f",
                                          "Rename access_token everywh…",
                                          "Read DB_PASSWORD base64url encoded",
                                          "db_password VARCHAR2(255)",
                                          "authToken Base64EncodedString",
                                          "PASS e2e/v2/s3Api/oauth2Flow",
                                          "grep -r password services/billing/internal/handlers2/v1",
                                          "grep -rn api_key deploy/k8s/e2e/s3/oauth2/v1/i18n",
                                          "rg secret src/Billing/InvoiceHandlers2/Internal/Api",
                                          "grep db_password config/prod2.env",
                                          "Reverted the token ‹h40› today",
                                          "Token ‹h40› broke the build.",
                                          "It stopped logging the password ‹h40›",
                                          "cache_key ‹h32›",
                                          "Cookie: theme=dark; lang=en-GB",
                                          "password: Optional[str] = None",
                                          "const token = await auth.getToken(user1);",
                                          "token = tokens[i + 1]",
                                          "token := base64.StdEncoding.EncodeToString(raw)",
                                          "self.password = password",
                                          "connect(user=user, password=db_password2)",
                                          "secret = config->secret2;",
                                          "token: Uint8Array,",
                                          "password = sha256(password + salt)",
                                          "password == confirm_password",
                                          "token = lexer::next_utf8",
                                          "password=password)",
                                          "DB_PASSWORD=${DB_PASSWORD}",
                                          "DB_PASS=$DB_PASS_2",
                                          "TOKEN=$(cat ~/.token2)",
                                          "password: {{ vault_password }}",
                                          "token: ${{ secrets.GITHUB_TOKEN }}",
                                          "password = \"%(password)s\"",
                                          "set PASSWORD=%DB_PASS%",
                                          "API_KEY=<your-api-key>",
                                          "password: \"********\"",
                                          "API_KEY=xxxxxxxxxxxxxxxx",
                                          "DB_PASSWORD=changeme",
                                          "password = \"\"",
                                          "password: null",
                                          "\"password\": \"Password must have 8 characters\"",
                                          "password: \"required\"",
                                          "<input type=\"password\" name=\"password\">",
                                          "fields = (\"password\", \"username\")",
                                          "Forgot your password? Reset it.",
                                          "Enter the password: it is on the card.",
                                          "Use the --password option to give it.",
                                          "login --password-stdin registry1.example",
                                          "run --token $TOKEN --retries 3",
                                          "password_file = /run/secrets/db1",
                                          "PWD=/home/dev/src/shop2",
                                          "private_key: ./certs/server1.pem",
                                          "token_type: \"bearer\"",
                                          "max_tokens = 200000",
                                          "input_tokens: 12345678",
                                          "token: \"identifier\"",
                                          "token_url = \"https://id.example/oauth2/token\"",
                                          "password_hash = \"‹h64›\"",
                                          "public_key = \"‹b44›\"",
                                          "cache_key = \"‹h40›\"",
                                          "next_page_token: \"‹w24›\"",
                                          "key_id: ‹h16›",
                                          "session_id: ‹h8›-‹h4›-‹h4›-‹h4›-‹h12›",
                                          "key: \"user-profile-settings-v2\"",
                                          "<li key={item.id}>",
                                          "secretName: tls-cert-2026",
                                          "commit ‹h40›",
                                          "integrity sha512-‹b86›==",
                                          "image@sha256:‹h64›",
                                          "--- PASS: TestRetry2 (0.01s)",
                                          "bypass = compass2026",
                                          "Authorization: Bearer $TOKEN",
                                          "\"Authorization\": f\"Bearer {token}\"",
                                          "Authorization: Bearer <token>",
                                          "Authorization: required for every endpoint",
                                          "docker run -u 1000:1000 alpine",
                                          "curl -u \"$USER:$PASS\" https://x.example",
                                          "curl --user-agent Mozilla/5.0:test x",
                                          "mysql -u root -p shop2026",
                                          "mkdir -p build2026/out",
                                          "git push -u origin fix:main",
                                          "pul-request-template-for-the-2026-release-train",
                                          "dapi_request_timeout_ms",
                                          "key = \"‹h32›\" # of the cache",
                                          "password: \"Passwort\"",
                                          "RegOpenKey = win32api.RegOpenKey",
                                          "get<LazyInfoPass>().getBlock2()",
                                          "resume --session ‹h8›-‹h4›-‹h4›-‹h4›-‹h12›",
                                          "token = \"utf8string\"",
                                          NULL};

/* Nothing tells these from secrets. */
static const char *const KNOWN_FALSE_ALARMS[] = {"key = \"‹h32›\" # of the cache", "token = \"utf8string\"", NULL};

static uint64_t seed = 1;

static void add_random(struct buf *out, char kind, long count)
{
    static const char ALL[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789abcdefghijklmnopqrstuvwxyz";
    static const char KINDS[] = "aluhdbw";
    static const struct {
        size_t first, count;
        const char *more;
    } ALPHABETS[] = {{0, 62, ""}, {26, 36, ""}, {0, 36, ""}, {26, 16, ""}, {26, 10, ""}, {0, 62, "+/"}, {0, 62, "-_"}};
    size_t which = (size_t)(strchr(KINDS, kind) - KINDS), letters = ALPHABETS[which].count;
    for (long i = 0; i < count; i++) {
        seed = seed * UINT64_C(6364136223846793005) + 1;
        size_t pick = (seed >> 33) % (letters + strlen(ALPHABETS[which].more));
        buf_add(out, pick < letters ? ALL + ALPHABETS[which].first + pick : ALPHABETS[which].more + pick - letters, 1);
    }
}

/* Whether one draw of it, in the middle of a text, is masked in just its secret. */
static bool comes_out_right(const char *template)
{
    struct buf text = {0}, expected = {0}, masked = {0}, again = {0};
    bool in_secret = false;
    for (const char *at = format("Here:\n%s\nThanks.", template), *rest; *at;) {
        size_t before = text.length;
        if ((rest = text_after(at, "«")) || (rest = text_after(at, "»"))) {
            in_secret = !in_secret;
            buf_puts(&expected, in_secret ? MASK : "");
        } else if ((rest = text_after(at, "‹"))) {
            add_random(&text, *rest, strtol(rest + 1, NULL, 10));
            rest = strstr(rest, "›") + strlen("›");
        } else {
            buf_putc(&text, *at);
            rest = at + 1;
        }
        buf_puts(&expected, in_secret ? "" : text.data + before);
        at = rest;
    }
    mask_text(&masked, text.data);
    assert_int_equal(mask_text(&again, masked.data), 0);
    bool is_right = text_equal(masked.data, expected.data);
    buf_release(&text);
    buf_release(&expected);
    buf_release(&masked);
    buf_release(&again);
    return is_right;
}

/* A shape counts only if every draw is right. Gives "RIGHT of ALL", and fails unless the wrong ones are the known. */
static const char *measure(const char *const templates[], const char *const known[])
{
    struct buf surprises = {0};
    int right = 0, all = 0;
    for (; templates[all]; all++) {
        int draws = 0;
        while (draws < DRAWS && comes_out_right(templates[all]))
            draws++;
        right += draws == DRAWS;
        if ((draws == DRAWS) == text_is_one_of(templates[all], known))
            buf_printf(&surprises, "\n%d: %s", draws, templates[all]);
    }
    assert_string_equal(arena_take(test_arena(), &surprises), "");
    return format("%d of %d", right, all);
}

static void secrets_are_masked_at_the_rate_that_the_manual_gives(void **state)
{
    (void)state;
    assert_contains(read_file(source_path("docs/privacy.md")), measure(SECRETS, KNOWN_MISSES));
}

static void look_alikes_stay_at_the_rate_that_the_manual_gives(void **state)
{
    (void)state;
    assert_contains(read_file(source_path("docs/privacy.md")), measure(LOOK_ALIKES, KNOWN_FALSE_ALARMS));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        HOME_TEST(secrets_are_masked_at_the_rate_that_the_manual_gives),
        HOME_TEST(look_alikes_stay_at_the_rate_that_the_manual_gives),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
