#include "bot/publish/chat_line.h"

#include <doctest/doctest.h>

#include "analysis/review/series_patterns.h"
#include "report/posts/replies.h"
#include "support/world.h"

namespace nightjar {
namespace {

struct NamedSeries {
  NamedSeries() {
    for (const Series& series :
         std::vector<Series>{{"mix", "rocks", "rps"},
                             {"mix", "rocks", "read_p99_ms"},
                             {"mix", "memory", "rps"},
                             {.scenario = "mix", .backend = "rocks", .metric = "rps", .testbed = "arm"},
                             {"parse", "", "time"},
                             {"parse a large file", "", "time"}}) {
      catalog.Intern(series);
    }
    catalog.Refresh();
  }

  Rules rules = ReadRules("generic");
  Catalog catalog{rules};
};

TEST_CASE("a line's verb is read however it is spelt") {
  for (const auto& [line, command, rest] : {std::tuple{"", "help", ""},
                                            {"ACK  Intended", "ack", "Intended"},
                                            {"ack:\tintended", "ack", "intended"},
                                            {"not mine, docs only", "not-mine", "docs only"},
                                            {"undo dismiss", "undo noise", ""},
                                            {"`noise` a slow runner", "noise", "a slow runner"},
                                            {"dance all night", "", "all night"}}) {
    const ChatLine read = ReadChatLine(line);
    CHECK(read.Command() == command);
    CHECK(read.rest == rest);
  }
}

TEST_CASE_FIXTURE(NamedSeries, "the series end where the reason starts") {
  for (const auto& [line, count, reason] : {std::tuple{"mix is flaky", 4, "is flaky"},
                                            {"mix rps was flaky", 3, "was flaky"},
                                            {"mix[rocks] rps: flaky", 2, "flaky"},
                                            {"mix@arm flaky", 1, "flaky"},
                                            {"`mix[rocks]@arm rps` flaky", 1, "flaky"},
                                            {"`mix[memory]` `rps` flaky", 1, "flaky"},
                                            {"`mix rps` rps is flaky", 3, "rps is flaky"},
                                            {"parse a large file time flaky", 1, "flaky"},
                                            {"parse a flaky one", 1, "a flaky one"},
                                            {"* rps flaky", 3, "flaky"},
                                            {"parse* flaky", 2, "flaky"}}) {
    std::string text = line;
    const std::string pattern = TakeSeries(text, catalog, [](std::string_view) { return false; });
    CHECK_MESSAGE(std::ssize(MatchSeries(catalog, pattern)) == count, pattern);
    CHECK(text == reason);
  }
}

TEST_CASE_FIXTURE(NamedSeries, "a wrong name matches nothing, rather than a whole scenario, and gets a suggestion") {
  for (const auto& [line, near] : {std::pair{"mix rsp flaky", "\"mix rps\""},
                                   {"mix read_p99 flaky", "\"mix read_p99_ms\""},
                                   {"mix time flaky", "no series matches \"mix time\""},
                                   {"prase flaky", "\"parse\""},
                                   {"read_p99_ms flaky", "read_p99_ms\"?"}}) {
    std::string text = line;
    const std::string pattern = TakeSeries(text, catalog, [](std::string_view) { return false; });
    CHECK_HOLDS(RefusalOf([&] { RequireSeries(catalog, pattern); }), near);
  }
}

TEST_CASE("a mute's end is a date, before or after the reason") {
  for (std::string text : {"until 2027-03-01 flaky", "flaky until 2027-03-01", "Until 2027-03-01: flaky"}) {
    CHECK(TakeUntil(text) == ParseIsoTime("2027-03-01"));
    CHECK(text == "flaky");
  }
  std::string no_end = "flaky until the runner is mended";
  CHECK_FALSE(TakeUntil(no_end));
  for (std::string text : {"until Friday flaky", "until", "flaky until 2027-02-30"}) {
    CHECK_THROWS_AS(TakeUntil(text), Objection);
  }
}

TEST_CASE("a reason that disowns a regression is told from one that accepts it") {
  for (const char* reason : {"not mine", "NOT-MINE!", "this isn't my change", "unrelated", "it is unrelated to my PR",
                             "nothing to do with this PR", "wasn’t me"}) {
    CHECK_MESSAGE(DisownsRegression(reason), reason);
  }
  for (const char* reason : {"the price of checksums", "not my favourite, but needed", "mine, and intended",
                             "unrelated to correctness", "we cannot measure it better"}) {
    CHECK_MESSAGE(!DisownsRegression(reason), reason);
  }
}

}  // namespace
}  // namespace nightjar
