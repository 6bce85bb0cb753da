from tests.earlier_schema import go_back_to_schema


def test_a_store_with_older_stems_reminds_before_and_after_its_migration(product):
    product.remember("Keep the release notes short.", "--user", keywords="release notes, concise")
    product.sql("UPDATE cues SET token = replace(token, 'conciz', 'concis'), data = replace(data, 'conciz', 'concis')")
    go_back_to_schema(product, 5)
    before = product.files()

    def reminds(prompt, session):
        return "release notes short" in product.context("UserPromptSubmit", prompt=prompt, session_id=session)

    assert (reminds("write the release notes", "a"), reminds("make it concise", "b")) == (True, False)
    product.ok("list")
    assert (reminds("write the release notes", "c"), reminds("make it concise", "d")) == (True, True)
    assert product.files() == before
    product.ok("check")


def test_a_store_that_is_not_yet_migrated_gives_its_brief(product):
    product.remember("Keep the release notes short.", "--user")
    go_back_to_schema(product, 5)
    assert "release notes short" in product.context("SessionStart")
