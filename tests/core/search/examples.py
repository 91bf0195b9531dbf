# ruff: noqa: RUF001
"""Messages, each with searches that find it and searches that don't."""

EXAMPLES = {
    "The database is locked.": (
        ["database locked", "LOCK  data", "locked?", '"database locked"', "ｌｏｃｋ", "d"],
        ["base", "locks", "database open"],
    ),
    "Le serveur est en panne depuis 1,5 h": (["serveur,panne", "panne ?", "serveur - panne", "1,5"], ["5,1", "?"]),
    "I don’t know": (["don't", "DON´T", "don"], ["on't"]),
    "Re\u0301sume\u0301 of Søren from Łódź, Straße in İSTANBUL, ılık œuvre": (
        ["resume", "RÉSUMÉ", "soren", "lodz", "strasse", "istanbul", "ILIK", "oeuvre"],
        ["sume"],
    ),
    "call foo_bar() or see sqlite3.OperationalError": (
        ["foo_bar", "bar", "foo_bar()", "`foo_bar`", "sqlite3.OperationalError", "operational"],
        ["foo_baz", "foo.bar", "bar_foo", "sqlite3.error"],
    ),
    "c++ in v1.2.3 with --force and .env :)": (["C++", "v1.2", "--force", "force", ".env", ":)"], ["c#", "v1.3", ":("]),
    "plain c, v1 2 and env": (["c", "v1"], ["c++", "v1.2", ".env"]),
    "see https://example.org/a/b?x=1 or ana@example.org": (
        ["https://example.org/a/b?x=1", "example.org/a", "ana@example.org"],
        ["example.com", "ample"],
    ),
    "明天我们在图书馆用Python开会": (
        ["图书馆", "馆", "会", "开会 明天", "开会，明天", "python", "用py"],
        ["书图", "图馆", "thon"],
    ),
    "データベースがロックされた": (["ロック", "ﾃﾞｰﾀ", "か\u3099"], ["テータ", "か"]),
    "ฐานข้อมูลถูกล็อก": (["ข้อมูล"], ["ขอมูล"]),
    "데이터베이스가 잠겼다": (["베이스"], ["자"]),
    "यह किताब है": (["किताब", "कि"], ["कताब", "ताब"]),
    "Ёлка, мой ΟΔΌΣ": (["елка", "МОЙ", "οδος"], ["мои"]),
    "שָׁלוֹם مُحَمَّد": (["שלום", "محمد"], ["לום"]),
    "shipped🎉👍🏽 ❤️": (["🎉", "👍", "❤", "❤️", "shipped"], ["😢", "👍🏿"]),
    "0123456789abcdef0123456789abcdef01234567": (
        ["0123456", "0123456789abcdef0123456789abcdef01234567"],
        ["0123456789abcdef0123456789abcdef0123456f"],
    ),
}
