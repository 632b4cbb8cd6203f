#include "base/text.h"

#include <doctest/doctest.h>

#include "base/markdown.h"

namespace nightjar {
namespace {

TEST_CASE("globs") {
  CHECK(GlobMatch("*_ms", "read_p99_ms"));
  CHECK(GlobMatch("a*b?d*", "a/x/bbcd"));
  CHECK(GlobMatch("*", ""));
  CHECK_FALSE(GlobMatch("read", "read-multi"));
  CHECK_FALSE(GlobMatch("?", ""));
  CHECK_FALSE(GlobMatch("*a*a*a*a*a*a*a*a*b", std::string(2000, 'a')));
}

TEST_CASE("an integer is all of its text") {
  CHECK(ParseInteger("-12") == -12);
  for (const char* text : {"", " 1", "1 ", "1.0", "0x1", "9223372036854775808"}) CHECK_FALSE(ParseInteger(text));
}

TEST_CASE("UTF-8 is strict") {
  CHECK(FirstCharacter("éa").bytes == "é");
  CHECK((FirstCharacter("🚀").point == U'🚀'));
  CHECK(IsUtf8("aé🚀"));
  for (const char* bad : {"\x80", "\xC0\xAF", "\xE0\x80\x80", "\xED\xA0\x80", "\xF4\x90\x80\x80", "\xE2\x82"}) {
    CHECK_FALSE(FirstCharacter(bad).point);
    CHECK_FALSE(IsUtf8(std::string("a") + bad));
  }
}

TEST_CASE("text is shortened between characters") {
  CHECK(Shorten("ééééé", 10) == "ééééé");
  CHECK(Shorten("ééééé", 8) == "éé…");
  CHECK(Quoted("a\x1b[0m\n") == "\"a?[0m?\"");
}

TEST_CASE("a misspelling finds its word, and a stranger none") {
  const std::vector<std::string> words = {"max_gap", "await_nightlies"};
  CHECK(ClosestWord("MaxGap", words) == "max_gap");
  CHECK_FALSE(ClosestWord("colour", words));
}

TEST_CASE("URL encoding is undone exactly, and a broken escape stays") {
  CHECK(UrlEncode("a b/é+~") == "a%20b%2F%C3%A9%2B~");
  CHECK(UrlDecode(UrlEncode("a b/é+")) == "a b/é+");
  CHECK(UrlDecode("a+b%zz%4") == "a b%zz%4");
}

TEST_CASE("a code span outlasts the backticks in it, and is one line") {
  CHECK(Code("plain") == "`plain`");
  CHECK(Code("a`b") == "`` a`b ``");
  CHECK(Code("a\nb\xFF") == "`a b?`");
  CHECK(Code("") == "` `");
  CHECK(CodeCell("a|b") == "`a\\|b`");
  CHECK(Code("<!-- nightjar:verdict -->").find("<!--") == std::string::npos);
}

TEST_CASE("lists and counts read as English") {
  CHECK(ListOfNames({"a", "b", "c"}) == "`a`, `b` and `c`");
  CHECK(ListOfNames({"a", "b", "c"}, 2) == "`a`, `b` and 1 more");
  CHECK(Counted(0, "PR") == "0 PRs");
  CHECK(Counted(1, "nightly", "nightlies") == "1 nightly");
}

}  // namespace
}  // namespace nightjar
