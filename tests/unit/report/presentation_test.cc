#include <doctest/doctest.h>

#include "base/text.h"
#include "report/asking.h"
#include "report/present/quantities.h"

namespace nightjar {
namespace {

std::string Spaced(std::string text) {
  for (size_t at = text.find("\u00A0"); at != std::string::npos; at = text.find("\u00A0")) text.replace(at, 2, " ");
  return text;
}

TEST_CASE("values are shown in the unit that suits them") {
  CHECK(Spaced(FormatValue(170151.4, "req/s")) == "170,151 req/s");
  CHECK(Spaced(FormatValue(1'250'000, "ns")) == "1.25 ms");
  CHECK(Spaced(FormatValue(0.5, "GB")) == "500 MB");
  CHECK(Spaced(FormatValue(2.5e9, "B/s")) == "2.50 GB/s");
  CHECK(FormatValue(-123456, "") == "-123,456");
  CHECK(FormatValue(0.00001, "") == "1.00e-05");
  CHECK(FormatValue(std::nullopt, "ms") == "–");
}

TEST_CASE("a change never looks like zero or like the edge of its band") {
  const auto shown = [](std::string_view metric, double pre, double post) {
    World world;
    const Row row = world.Step({{metric, pre}}, {{metric, post}}).adjacent->rows.at(0);
    return Spaced(FormatChange(row, world.snapshot().catalog()[row.series]));
  };
  CHECK(shown("rps", 10'000, 8500) == "-15.0 %");
  CHECK(shown("rps", 10'000, 8499) == "-15.01 %");
  CHECK(shown("rps", 10'000, 9999) == "-0.01 %");
  CHECK(shown("read_p99_ms", 0, 1) == "from zero");
  CHECK(shown("error_pct", 0, 0.1) == "+0.10 points");
}

TEST_CASE("a clone's URL gives its web page, without credentials") {
  for (const char* url : {"git@github.com:acme/keeper.git", "https://me:secret@github.com/acme/keeper/",
                          "ssh://git@github.com/acme/keeper.git", "ssh://git@github.com:22/acme/keeper.git"}) {
    CHECK(WebUrlOf(url) == "https://github.com/acme/keeper");
  }
  CHECK(WebUrlOf("/srv/keeper.git").empty());
  CHECK(WebUrlOf("https://example.org/a)[b").empty());
}

TEST_CASE("a backslash continues a line, and a part is pasted in its place") {
  const Templates templates({{"comment.md", "one \\\r\n    two{{> gate}}.\r\n\r\n\r\n\r\nend"},
                             {"part-gate.md", "{{#x}}\\\n  , {{x}}\\\n{{/x}}\n"}});
  CHECK(templates.Render("comment.md", View().Set("x", "three")) == "one two, three.\n\nend\n");
  CHECK(templates.Hash() != BuiltInTemplates().Hash());
}

TEST_CASE("a section that is skipped leaves no blank line in a list") {
  const Templates templates(std::map<std::string, std::string>{
      {"comment.md", "- a\n{{#b}}\n- b\n{{/b}}\n{{! A remark. }}\n- c\n\n{{^b}}\nd\n{{/b}}\n"}});
  CHECK(templates.Render("comment.md", View()) == "- a\n- c\n\nd\n");
}

TEST_CASE("a mistake in a template names its file") {
  const auto refusal = [](const std::string& name, const std::string& text) {
    return RefusalOf([&] { Templates(std::map{std::pair(name, text)}); });
  };
  CHECK_HOLDS(refusal("coment.md", ""), "coment.md: no template has this name");
  CHECK_HOLDS(refusal("part-row.md", "{{#moved}}"), "part-row.md: ");
  CHECK_HOLDS(refusal("comment.md", "{{> details}}\n{{> gone}}"),
              "comment.md:2: there is no template \"part-gone.md\"");
  CHECK_HOLDS(refusal("part-row.md", "{{> row}}"), "in a circle");
}

TEST_CASE("a user's template keeps the marker and the limit") {
  std::string endless;
  for (int i = 0; i < 9000; ++i) endless += "{{verdict}} again\n";
  const Templates templates(std::map<std::string, std::string>{{"comment.md", endless}});
  World world;
  const Assessment assessment = world.Step({{"rps", 1}}, {{"rps", 1}});
  const std::string comment = RenderComment({world.assessor(), templates}, assessment);
  CHECK(comment.starts_with(kVerdictMarker));
  CHECK(comment.size() < kMaxCommentBytes);
  CHECK(comment.ends_with("clean again\n"));
}

TEST_CASE("samples trace a nightly, and a branch run with its pool") {
  World world;
  world.Merge(1);
  world.Pool({{"rps", 1000}});
  world.BranchRun(1, {{"rps", 900}});
  world.BranchRun(50, {{"rps", 0}});
  world.Night({{"rps", 10}, {"rps", 30}});
  const auto roles = [&](const std::string& key, const std::string& value) {
    std::vector<std::string> lines;
    const std::string tsv = Ask(world.assessor(), AnswerSamples, {{key, value}}, Format::kTsv);
    for (const std::string_view line : Split(Trim(tsv), '\n')) {
      lines.push_back(fmt::format("{} {}", Split(line, '\t')[3], Split(line, '\t')[4]));
    }
    return Joined(lines);
  };
  CHECK(roles("commit", world.Tip()) == "value role\n10 nightly\n30 nightly");
  CHECK(roles("pr", "1") == "value role\n900 head\n1000 pool\n1000 pool\n1000 pool");
  CHECK(roles("commit", World::HeadOf(50)) == "value role\n0 pr-run");
}

TEST_CASE("a commit that was merged in bounds a range, but has no nightly of its own") {
  World world;
  const std::string first = world.Night({{"rps", 1000}});
  const std::string side = World::Id("side");
  world.Push({}, {side});
  world.Night({{"rps", 1000}});
  CHECK_HOLDS(Ask(world.assessor(), AnswerRange, {{"from", first}, {"to", side}}), "2 nightlies");
  CHECK_HOLDS(RefusalOf([&] {
                Ask(world.assessor(), AnswerDiff, {{"a", first}, {"b", side}});
              }),
              "merged in by " + world.Tip());
}

TEST_CASE("a list is paged, and a bad parameter is named") {
  World world;
  world.Nights({1000, 1000, 500, 500});
  const auto ask = [&](const std::map<std::string, std::string>& query) {
    return Ask(world.assessor(), AnswerPullList, query, Format::kTsv);
  };
  CHECK(ask({{"per_page", "2"}, {"page", "2"}}) == ask({{"numbers", "#3"}}));
  CHECK(ask({{"verdict", "regression"}}) == ask({{"numbers", "2"}}));
  CHECK_HOLDS(RefusalOf([&] { ask({{"per_page", "0"}}); }), "per_page: \"0\"");
  CHECK_HOLDS(RefusalOf([&] { ask({{"verdict", "bad"}}); }), "verdict: \"bad\"");
  CHECK_HOLDS(RefusalOf([&] { ask({{"since", "2026-02-30"}}); }), "since: \"2026-02-30\"");
}

}  // namespace
}  // namespace nightjar
