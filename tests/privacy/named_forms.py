"""Texts that name a secret, and texts that only look as if they did. `@@` stands for a value made at test time."""

import string

from tests.fake_secrets import noise

VALUES = {
    "password": lambda seed: "Kv" + noise(10, seed),
    "chosen": lambda seed: f"Harbour{1000 + seed}!",
    "word": lambda seed: ("marzipan", "swordfish", "butterscotch")[seed % 3],
    "key": lambda seed: noise(32, seed, string.hexdigits[:16]),
    "pin": lambda seed: noise(6, seed, string.digits),
}

_PASSWORDS = [
    "the admin password's @@", "I reset the password to @@, try again", "We changed the password from abc to @@.",
    "password for the staging database: @@", "The wifi password is now @@", "my password is “@@”", "pw=@@",
    "user ci, pass @@", "pwd: @@", "use @@ as the password", "@@ is my sudo password", "log in with admin / @@",
    "creds: admin:@@", "password -> @@", "password (prod): @@", "sign in with password @@ and look around",
    "Password:\n@@", "Here's the password:\n\n```\n@@\n```", "パスワード @@ で入って", "パスは@@だよ", "ＰＷ：@@",
    "パスワードを「@@」に変えた", "パスワードは以下です\n@@", "@@がパスワードです", "管理者のpasswordは @@ です",
    "Server=db;Uid=sa;Pwd=@@;Encrypt=yes", "app:@@@tcp(db:3306)/shop", "sqlplus scott/@@@orcl", '{"pass": "@@"}',
    '{"name": "DB_PASSWORD", "value": "@@"}', '{"value": "@@", "name": "DB_PASSWORD"}',
    '{\\"name\\":\\"DB_PASSWORD\\",\\"value\\":\\"@@\\"}', '<add key="SmtpPassword" value="@@"/>',
    '"Name": "/prod/db/password",\n"Type": "SecureString",\n"Value": "@@"', "password: >-\n  @@\nuser: a",
    'variable "db_password" {\n  default = "@@"\n}', "ParameterKey=DBPassword,ParameterValue=@@",
    "| Password | `@@` |", "| user | password |\n|---|---|\n| a | x |\n| b | @@ |", "user,password,role\nann,@@,admin",
    "USER    PASSWORD\nann     @@", "password    @@", "machine example.com login ann password @@",
    "echo '@@' | docker login -u a --password-stdin", "echo @@ | sudo -S reboot", "keytool -list -storepass @@",
    "sudo -S true <<< '@@'", "unzip -P @@ a.zip", "openssl pkcs12 -passin pass:@@", "htpasswd -b users ann @@",
    "az login -u a -p @@", 'ConvertTo-SecureString "@@" -AsPlainText', "requirepass @@",
    "I updated the password, it's now @@", "test account: qa@example.com / @@", 'smtp.login("ann", "@@")',
    "net user ann @@ /add", "パスワードを変えました。新しいのは @@ です",
    "the wifi password's been changed to @@", "twine upload -u ann -p @@ dist/*", "cqlsh -u ann -p @@",
    "page.getByLabel('Password').fill('@@')", 'cy.get("#password").type("@@")', "use admin / @@ to log in",
    "npm config set //registry.example.com/:_authToken @@", "git config --global sendemail.smtpPass @@",
]  # fmt: skip
FORMS = {
    "password": [*_PASSWORDS, "my password is $@@", "DB_PASSWORD=a\\@@", '{"SecretString": "@@"}',
                 "my password is Ab3'@@", 'DB_PASSWORD=Ab3&"@@', "パスワードは Ab3`@@ です"],
    "chosen": _PASSWORDS,
    "word": ["my password is @@", "I changed the password to @@.", "password: @@ # live", "パスワードは@@です",
             "passphrase: purple @@ window tractor", "the password is @@ and the user is ann"],
    "key": ["Here is my API key:\n@@", "use this API key @@", "the key is @@", "my PAT is @@", "トークンは @@ です",
            "シークレットは@@", "APIキー：\n@@", "curl 'https://example.com/?key=@@&q=1'", '{"auth": "@@"}',
            "X-Subscription-Key: @@", "printf %s @@ | wrangler secret put KEY", "ngrok config add-authtoken @@",
            "the token for the billing service is @@", "Authorization: @@", "setx API_KEY @@"],
    "pin": ["the PIN is @@", "暗証番号は@@です", "the passcode is @@"],
}  # fmt: skip

LOOK_ALIKES = [
    "the password is required", "The password is incorrect.", "my password is too short", "the password is hashed",
    "I changed the password to something longer", "pass the password to bcrypt", "the password is argon2id",
    "the password is 12 characters long", "the password is in 1Password", "the password is $DB_PASSWORD",
    "the password is stored in config/db.yml", "password: must be at least 8 characters",
    "the password is case-sensitive", "all 120 tests pass",
    "the key is to keep the cache small", "first pass: rename the columns", "second pass 2026-03-01",
    "pass utf8mb4 to the driver", "pin numpy to 1.26.4", "the cache key is 9f86d081884c7d659a2feaa0c55ad015",
    "the key is user_profile_settings_v2", "the token is base64-encoded", "the token is valid for 3600s",
    "fix the password reset in commit 9f86d08", "Password:\nSorry, try again.", "DB_PASSWORD=\nDB_HOST=db1.internal",
    "Password: (leave blank)",
    "password:\n  type: string", "| password | string | the user's password |", "| API_KEY | required |",
    "PWD=/home/dev/shop2", "--- PASS: TestV2Checkout (0.01s)", '{"name": "DB_PASSWORD", "value": "${DB_PASSWORD}"}',
    "- name: DB_PASSWORD\n  valueFrom:\n    secretKeyRef: db\n- name: MODE\n  value: production",
    "echo $TOKEN | docker login --password-stdin", "mysql -u root -p shop", "mkdir -p login && cp -p a b",
    "the password's been changed", "page.getByLabel('Password').fill(password)", "use Google / GitHub to log in",
    "git config --get github.token returns nothing", "the password is Ann's", 'password = getpass("Again")',
    "パスワードは必須です", "パスはsrc/app2.pyです", "パスワードはbcryptでハッシュ化して", "パスワードは8文字以上",
    "トークンをlocalStorageに保存して", "キーはuser_idです", "テストがパスしたらv2.1.0を出して",
]  # fmt: skip


def named_secrets():
    """Pairs of a text, and the part of it that must not survive."""
    forms = [(form, VALUES[kind]) for kind, group in FORMS.items() for form in group]
    return [(form.replace("@@", make(seed), 1), make(seed)) for seed, (form, make) in enumerate(forms)]
