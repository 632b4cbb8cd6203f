#include "base/file.h"
#include "formats/json/json_reader.h"
#include "formats/reading.h"
#include "formats/rules/toml_table.h"
#include "formats/text/gzip.h"
#include "formats/text/text_decoder.h"

namespace nightjar {
namespace {

std::string Utf16Bytes(std::u16string_view text, bool big_endian) {
  std::string bytes;
  for (const char16_t unit : text) {
    bytes += static_cast<char>(big_endian ? unit >> 8 : unit);
    bytes += static_cast<char>(big_endian ? unit : unit >> 8);
  }
  return bytes;
}

std::string Decoded(std::string_view bytes) {
  std::string storage;
  return std::string(DecodeText(bytes, "in", storage));
}

TEST_CASE("text is decoded to UTF-8") {
  for (const bool big_endian : {false, true}) {
    CHECK(Decoded(Utf16Bytes(u"\uFEFFcafé 𝛑\n", big_endian)) == "café 𝛑\n");
    CHECK(Decoded(Utf16Bytes(u"no mark, café", big_endian)) == "no mark, café");
    for (const auto& [title, expected] : {std::pair(u"Результаты ночных измерений", "Результаты ночных измерений"),
                                          {u"────────────────────", "────────────────────"}}) {
      const std::u16string table = u"\ncommit,time,scenario,metric,value\n1234567,2026-05-04,a,rps,1\n";
      CHECK(Decoded(Utf16Bytes(title + table, big_endian)).starts_with(expected));
    }
  }
  CHECK(Decoded("\xEF\xBB\xBFµs") == "µs");
  CHECK(Decoded("\x93\xB5s\x94 \x80") == "“µs” €");
  CHECK(Decoded("µs, \xB5s, \xE2\x80 \x81 \xE9") == "µs, µs, â€ \u0081 é");
  CHECK_HOLDS(Refusal(Utf16Bytes(u"\uFEFFa\nb\xDC00z", true)), "in:2: not valid UTF-16");
  CHECK(Decoded("a\rb\r") == "a\nb\n");
  CHECK(Decoded("a\r\nb\rc\r\n") == "a\r\nb\rc\r\n");
  CHECK_HOLDS(Refusal(Utf16Bytes(u"\uFEFFabc", false) + "d"), "ends in the middle of a character");
  CHECK_HOLDS(Refusal("PK\x03\x04..."), "save the sheet as CSV");
}

TEST_CASE("gzip is unpacked whole, within its limit") {
  const std::string two_members = ReadFile(NIGHTJAR_TESTS_DIR "/fuzz/corpus/encoding/members.gz");
  CHECK(Gunzip(two_members, "in", 14) == "\uFEFFa,b\n\uFEFFa,b\n");
  CHECK_THROWS_AS(Gunzip(two_members, "in", 13), LimitError);
  CHECK_HOLDS(Refusal(two_members.substr(0, two_members.size() - 1)), "in: damaged gzip data: it is cut short");
  CHECK_HOLDS(Refusal(two_members + "junk"), "damaged gzip data");
}

TEST_CASE("results may be gzipped") {
  const std::string packed = ReadFile(NIGHTJAR_TESTS_DIR "/fuzz/corpus/table/padded.csv.gz");
  ReadOptions options = ForCommit();
  CHECK(SamplesIn(packed, options) == "a m=1\n");
  options.max_bytes = 1000;
  CHECK(Refusal(packed, options) == "in: unpacks to more than 1000 bytes");
}

TEST_CASE("bad JSON is refused with its line") {
  const auto refusal = [](std::string_view text) { return RefusalOf([&] { ParseJson(text, "in"); }); };
  CHECK_HOLDS(refusal("{\n\"a\": 1,\n}"), "in:3: not valid JSON: unexpected '}'");
  CHECK_HOLDS(refusal("[NaN]"), "in:1: not valid JSON");
  CHECK_HOLDS(refusal("{“a”: 1}"), "curly quote");
  CHECK_HOLDS(refusal("[1e999]"), "in: not valid JSON: number overflow");
  CHECK_HOLDS(refusal(std::string_view("{}\0x", 4)), "NUL");
  CHECK(refusal(R"({"token": "hunter2)").find("hunter2") == std::string::npos);
  CHECK(refusal(std::string(64, '[') + std::string(64, ']')) == "not refused");
  CHECK(refusal(std::string(65, '[')) == "in:1: JSON nested deeper than 64");
  CHECK(ParseJson("\"\\\"" + std::string(100, '[') + "\"", "in").is_string());
}

TEST_CASE("a bare NaN becomes null, but not inside a string") {
  CHECK(ParseJsonWithNan(R"([NaN, -Infinity, -nan, "NaN", null, -1])", "in").dump() ==
        R"([null,null,null,"NaN",null,-1])");
}

TEST_CASE("TOML is read as people save it") {
  for (const std::string& bytes :
       {Utf16Bytes(u"\uFEFFa = \"café\"\r\n", false), std::string("# Old\ra = \"caf\xE9\"\r")}) {
    CHECK(TomlTable::Parse(bytes, "in").String("a") == "café");
  }
  const std::string refusal = RefusalOf([] { TomlTable::Parse("a = 1\nb = “x”\n", "in"); });
  CHECK_HOLDS(refusal, "in:2: ");
  CHECK_HOLDS(refusal, "curly quotes");
}

}  // namespace
}  // namespace nightjar
