"""Secrets that their place gives away: in a URL, a header, a connection string or a command line."""

from consolidator.lightweight import cached
from consolidator.redact.spans import BARE, Span, compiled

_ARGUMENT = (
    r"""(?:(?P<quote>["'])|(?!-))(?![$<{\[(%]|\\[$<"\[]|\*{3}|\.{3})"""
    rf"""(?P<secret>(?(quote)[^\n"']{{3,500}}+|(?:(?![|;]){BARE}){{3,}}+))"""
)
_SAME_COMMAND = r"[^\n|;&`]{0,200}?"
_READS_A_SECRET = (
    r"(?:--pass\w{0,6}-stdin|--with-(?:api-)?(?:token|key)|secrets? (?:put|set|create|versions add)|sudo -k?S"
    r"|chpasswd|passwd --stdin|vercel env add|--passphrase-fd|pass insert)"
)
# Host, port, database and user. Digits alone are more likely an IPv6 address, or a line and a column.
_PGPASS_LINE = r"(?<![\w.*:-])(?!\d{1,4}:)[\w.*-]{1,200}+:(?:5432|\*):(?!\d{1,9}:)[\w*-]{1,63}+:[\w*.@-]{1,63}+:"
_READERS = ("-stdin", "--with-", "secret ", "secrets ", "sudo -", "chpasswd", "env add", "passphrase-fd", "pass insert")


def _option(program: str, option: str) -> str:
    return rf"(?<![\w-])(?:{program})\b{_SAME_COMMAND} (?:{option}){_ARGUMENT}"


# Lower-case keywords, then a pattern whose group `secret` is the credential.
CONTEXTS = (
    (("://",), r"://(?:[^\s:/@]{0,200}+:(?![$<{\[*]|\d{1,5}[/?\"'])|(?=[\w-]{24,500}+@))"
                r"(?P<secret>[^\s@\"]{1,300}+(?:@[^\s@/\"]{1,100}+){0,3})@(?=[\w\[])"),
    (("@tcp(", "@unix("), r"\w:(?![$<{\[*%])(?P<secret>[^\s:\"']{3,200}?)@(?:tcp|unix)\("),
    (("sqlplus ", "oracle:thin:"), r"(?:sqlplus (?:-\w+ )?|thin:)\w{1,60}/(?![$<{\[*])(?P<secret>[^\s@]{3,})"),
    ((":5432:", ":*:*:"), _PGPASS_LINE + _ARGUMENT),
    (("identified by", "identified with"),
     r"(?i:identified (?:with \w{1,40} )?by) [\"'](?!\[R[EDACT]*[\]…])(?P<secret>[^\n\"']{3,})"),
    (("bearer ",), r"(?i:bearer) ++(?=[A-Za-z._~+/-]{0,200}\d|[\w.~+/-]{20})(?P<secret>[\w.~+/=-]{8,})"),
    (("authorization",), r"(?i:authorization[\"']?: *+[\"']?(?:(?:basic|token|bearer|bot|apikey|key) ++"
                         r"|(?=[A-Za-z]{0,40}\d)(?=[\w+/=]{20})))(?P<secret>[\w.~+/=-]{6,})"),
    (("cookie:",), r"(?i:cookie): *+(?P<secret>[\w.-]{1,80}=[^\n\"']{8,})"),
    (("hooks.slack.com",), r"hooks\.slack\.com/\w+/(?P<secret>[\w/]{16,})"),
    (("api/webhooks/",), r"api/webhooks/\d+/(?P<secret>[\w-]{20,})"),
    ((":aa",), r"(?<!\d)\d{8,10}:(?P<secret>AA[\w-]{30,})"),
    (("sig=", "signature="), r"[?&](?i:sig|(?:x-amz-|x-goog-)?signature)=(?P<secret>[\w%+/=-]{16,})"),
    (("curl ",), r" (?:-u|--user|--proxy-user)[ =]?[\"']?[\w.@-]{1,100}:(?![$<{\[])(?P<secret>[^\s\"']{3,})"),
    ((" -a ", " --auth "), r"\b(?:https?|xh) (?:[^\n|;&]{0,200}? )?(?:-a|--auth) [\w.@-]{1,100}:" + _ARGUMENT),
    (("redis-cli",), _option("redis-cli", "-a |AUTH ")),
    (("gh secret",), _option("gh secret set", "(?:-b|--body)[ =]")),
    (("mysql", "mariadb"), _option(r"(?:mysql|mariadb)\w*", "-p")),
    (("7z ", "7za ", "rar "), _option("7za?|(?:un)?rar", "-p")),
    (("sshpass",), r"sshpass -p ?" + _ARGUMENT),
    (("login ",), _option("(?:docker|podman|buildah|skopeo|oras|registry|az|oc|cf) login", "-p[ =]?")),
    (("twine ", "cqlsh "), _option("twine upload|cqlsh", "-p ?")),
    (("mongo",), _option("mongo(?:sh|dump|restore|export|import)?(?= -| mongodb| [\"'])", "-p ")),
    (("sqlcmd", "zip ", "mosquitto_", "ipmitool"), _option("sqlcmd|(?:un)?zip|mosquitto_[ps]ub|ipmitool", "-P ?")),
    (("ldap", "security add-"), _option("ldap(?:search|add|modify|delete|whoami)|security add-", "-w ")),
    (("-keychain ",), _option("security (?:unlock|create)-keychain", "-p ")),
    (("ssh-keygen",), _option("ssh-keygen", "-[NP] ")),
    (("openssl ",), r"(?: -pass(?:in|out|word)? [\"']?pass:|openssl (?:enc|aes)[^\n|;&]{0,200}? -k )" + _ARGUMENT),
    (("smbclient",), _option("smbclient", r"-U ?[\w.\\/-]{1,100}%")),
    (("htpasswd -",), r"htpasswd (?:-\w{0,5}n\w{0,5}|-\w{0,5}b\w{0,5} [^\s-]\S{0,200}) [\w.@-]{1,100} " + _ARGUMENT),
    (("net user ",), r"\bnet user [\w.-]{1,60} (?![/*])" + _ARGUMENT + r"[\"']?(?: /|[ \t]*(?:$|[\r\n]))"),
    (("lftp ",), _option("lftp", r"-u ?[\w.@-]{1,100},")),
    (("doctl ",), _option("doctl", "-t ")),
    (("vault login ",), r"vault login (?=[\w.-]{0,60}\d)(?P<secret>[\w.-]{16,})"),
    (("secrets set ",), r"secrets set (?:[^\n|;&]{0,200}? )?[A-Z_\d]{1,60}=" + _ARGUMENT),
    (("appid=",), r"[?&]appid=(?P<secret>\w{20,})"),
    ((".login(", "auth=(", "basicauth("),
     r"""(?:\.login|auth=|BasicAuth)\(["'][^\n"']{1,100}["'], ?(?=["'])""" + _ARGUMENT),
    ((").fill(", ").type(", ").sendkeys(", ").send_keys("),
     r"""(?i:password)[^\n()]{0,40}\)\.(?:fill|type|sendKeys|send_keys)\((?=["'])""" + _ARGUMENT),
    (("config ",), r"\bconfig (?:set |--\w{1,10} ){0,2}\S{0,200}[._:](?i:(?:auth)?token|password|smtppass) "
                   r"(?=\S{0,60}\d)" + _ARGUMENT),
    ((" to log in", " to login", " to sign in"),
     r"[\w.@+-] / (?=\S{0,60}\d)(?=\S{0,60}[A-Z])(?P<secret>[^\s\[]{7,200}+) to (?:log ?in|sign in)\b"),
    (("rabbitmqctl",), r"rabbitmqctl (?:add_user|change_password) \S{1,100} " + _ARGUMENT),
    (("-securestring",), r"(?i:convertto-securestring (?:-string |-asplaintext |-force ){0,3})(?=[\"'])" + _ARGUMENT),
    (("keyvault secret", "securestring"), _option("keyvault secret set|ssm put-parameter", "--value[ =]")),
    (_READERS, rf"\b(?:echo(?: -[ne]{{1,2}})?|printf(?: [\"']?%s(?:\\n)?[\"']?)?) {_ARGUMENT}[\"']? ?"
               rf"\|{_SAME_COMMAND}{_READS_A_SECRET}"),
    (("<<<",), rf"{_READS_A_SECRET}{_SAME_COMMAND}<<< ?{_ARGUMENT}"),
)  # fmt: skip

_CONTEXT_OF = {keyword: pattern for keywords, pattern in CONTEXTS for keyword in keywords}
# These keywords are common, so their patterns are compiled only if the text also holds one of these.
_ALSO_NEEDS = {
    "://": ("@",),
    "config ": ("token ", "password ", "smtppass "),
    " -a ": ("http ", "https ", "xh "),
    **dict.fromkeys(("mysql", "mariadb", "rar ", "login ", "mongo", "zip "), (" -p",)),
    **dict.fromkeys(_READERS, ("echo ", "printf ")),
}
# Every match of their patterns has an option, or a pipe.
_WITH_AN_OPTION = (
    "curl ", " -a ", " --auth ", "gh secret", "mysql", "mariadb", "7z ", "7za ", "rar ", "sshpass", "login ", "twine ",
    "cqlsh ", "mongo", "sqlcmd", "zip ", "mosquitto_", "ipmitool", "ldap", "security add-", "-keychain ", "ssh-keygen",
    "openssl ", "smbclient", "htpasswd -", "lftp ", "doctl ", "keyvault secret", "securestring",
)  # fmt: skip
_NEEDS_SIGN = dict.fromkeys(_WITH_AN_OPTION, " -") | dict.fromkeys(_READERS, "|")
_SIGNS = ("(", "=", "<", ":", "/", " to ", " ", "")


@cached()
def _keywords_by_sign() -> dict[str, list[str]]:
    """Each keyword under something that the text must hold too. One look for that rules many keywords out."""
    grouped: dict[str, list[str]] = {}
    for keyword in _CONTEXT_OF:
        for sign in _SIGNS:
            if sign in keyword:
                grouped.setdefault(_NEEDS_SIGN.get(keyword, sign), []).append(keyword)
                break
    return grouped


def find(text: str, lowered: str) -> list[Span]:
    patterns = {
        _CONTEXT_OF[keyword]
        for sign, keywords in _keywords_by_sign().items()
        if sign in lowered
        for keyword in keywords
        if keyword in lowered and any(word in lowered for word in _ALSO_NEEDS.get(keyword, (keyword,)))
    }
    return [match.span("secret") for pattern in patterns for match in compiled(pattern).finditer(text)]
