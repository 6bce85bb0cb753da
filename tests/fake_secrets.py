"""Fake credentials, built when the tests run so that none stands in the repository."""

import random
import string


def noise(length, seed=0, alphabet=string.ascii_letters + string.digits):
    return "7" + "".join(random.Random(seed).choices(alphabet, k=length - 1))


def fake_secrets():
    """Pairs of a text, and the part of it that must not survive."""
    halves = "sk-|ant-api03- sk-|proj- s|k- sk_|live_ gh|p_ github_|pat_ gl|pat- xo|xb- AI|za np|m_ h|f_ wh|sec_"
    prefixes = f"{halves} py|pi-Ag GOC|SPX-".replace("|", "").split()
    templates = [
        *(f"use {prefix}@@ here" for prefix in prefixes),
        "キーは" + "gh" + "p_@@です",
        "ey" + "JhbGciOiJIUzI1NiJ9.eyJzdWIiOiIxMjM0In0.@@",
        "remember DB_PASSWORD=@@",
        "export API_TOKEN='@@'",
        "STRIPE_KEY=@@",
        "aws_secret_access_key = @@",
        "password: @@",
        '{"client_secret": "@@"}',
        '{\\"apiKey\\":\\"@@\\"}',
        'Auth{Token: "@@"}',
        "postgres://app:@@@db.example.com/shop",
        "https://@@@example.com/repo.git",
        "curl -H 'Authorization: Bearer @@'",
        "Authorization: Basic @@",
        "curl -u admin:@@ example.com",
        "mysql -u root -p@@ shop",
        "deploy --password @@",
        "https://example.com/?page=1&access_token=@@&x=2",
        "my password is @@",
        "パスワードは@@です",
        "DB_PASSWORD_STAGING=@@",
        "the password for staging is @@",
        "postgres://app:@@/x+y@db.example.com/shop",
        "CREATE USER a IDENTIFIED BY '@@'",
        "ALTER ROLE a WITH PASSWORD '@@'",
        "パスワード：　@@",
        "パスワードを @@ に変更して",
        "**Password:** @@",
        "**API key**: `@@`",
        'API_KEY: str = "@@"',
        'os.getenv("DB_PASSWORD", "@@")',
        "<password>@@</password>",
        "- name: DB_PASSWORD\n  value: @@",
        "+- name: DB_PASSWORD\n+  value: @@",
        "redis-cli -a @@ ping",
        "db.example.com:5432:shop:admin:@@",
        "*:*:*:postgres:@@",
        "Passwort: @@",
        "mot de passe : @@",
        "aws configure set aws_secret_access_key @@",
        "gh secret set X --body @@",
        "Cookie: session=@@",
        "-----BEGIN RSA PRIVATE" + " KEY-----\n@@\n-----END RSA PRIVATE" + " KEY-----",
    ]
    pairs = [(template.replace("@@", noise(40, seed), 1), noise(40, seed)) for seed, template in enumerate(templates)]
    access_key = noise(16, alphabet=string.ascii_uppercase + string.digits)
    return [*pairs, ("AK" + "IA" + access_key, access_key)]
