#include <doctest/doctest.h>

#include <deque>
#include <set>

#include "analysis/regress/triage.h"
#include "report/asking.h"
#include "report/golden.h"
#include "report/present/summary.h"
#include "support/scratch.h"

namespace nightjar {
namespace {

TEST_CASE("a huge suite fits, worst rows first") {
  std::deque<std::string> names;
  Measurements before, after;
  for (int i = 0; i < 3000; ++i) {
    const std::string& name = names.emplace_back(fmt::format("suite/{:x<100}/{:04}", "", i));
    before.push_back({"rps", 10'000, name});
    after.push_back({"rps", 12'000.0 - 3 * i, name});
  }
  World world;
  world.Night(before);
  for (int pr = 1; pr <= 300; ++pr) world.Merge(pr, std::string(250, 't'));
  world.Night(after);

  const std::string comment = CommentOn(world, 1);
  CheckGolden("comment-huge.md", comment);
  CHECK(comment.size() < kMaxCommentBytes);
  CHECK(comment.ends_with("</details>\n"));
  CHECK(comment.find("/2999") < comment.find("/2998"));
  CHECK_HOLDS(comment, "which did not fit");

  const NightlySummary summary =
      SummariseNightly(world.assessor(), world.snapshot().timeline().Nightlies().back(), Detail::kFull);
  for (const Medium medium : {Medium::kMarkdown, Medium::kSlack}) {
    const std::string text = RenderSummary(ReportContextOn(world.assessor()), summary, medium);
    CHECK(text.size() < (medium == Medium::kSlack ? 4000 : kMaxCommentBytes));
    CHECK_HOLDS(text, "/2999");
  }
}

// Each holds "evil", which must never show outside code.
const std::vector<std::string> kHostileTexts = {
    "@evil/team #1 evil/repo#2 :evil:",
    "[evil](https://evil.example) ![evil](//evil.example/a.png) www.evil.example",
    "`<img src=evil onerror=evil>` ``evil`` ```evil",
    "</details></sub><h1>evil</h1><!-- nightjar:alert failure -->",
    "a | **evil** \\| _evil_ \\\\| evil \\",
    "a\n\n# evil\r- evil\n~~~\nevil",
    "{{evil}} &lt;evil&gt; $evil$ <!channel> \xFF\xE2\x80\xA8 evil",
    std::string(90, '`') + "evil" + std::string(300, '`')};

std::string RenderedHtml(const std::string& markdown) {
  const Scratch scratch;
  WriteFile(scratch / "in.md", markdown);
  return scratch.Shell("cmark-gfm --unsafe --hardbreaks -e table -e autolink -e strikethrough in.md");
}

// The page without the content of its code elements.
std::string OutsideCode(std::string html) {
  for (size_t open = html.find("<code"); open != std::string::npos; open = html.find("<code", open)) {
    const size_t close = html.find("</code>", open);
    REQUIRE(close != std::string::npos);
    html.erase(open, close - open);
  }
  return html;
}

// Every text that a user controls is hostile, in a story that fills every part of every report.
// Returns what `bisect` said while the regression was open.
std::string TellHostileStory(World& world) {
  const auto suite = [](double rps, double failed, double scale) {
    Measurements values;
    for (const std::string& text : kHostileTexts) {
      values.insert(values.end(),
                    {{"rps", rps, text, text}, {text, scale, text, text}, {kCommitsFailed, failed, text, text}});
    }
    return values;
  };
  for (int night = 0; night < 3; ++night) {
    world.Push();
    world.Night(suite(1000, 0, 1));
  }
  int pr = 0;
  for (const std::string& text : kHostileTexts) world.Merge(++pr, text, {"programs/keeper-bench/" + text});
  world.Pool(suite(1000, 0, 1));
  world.BranchRun(2, suite(400, 0, 1));
  world.Night(suite(500, 0, 5));
  std::string bisection = Ask(world.assessor(), AnswerBisect, {{"pr", "1"}});
  world.Acknowledge(3, kHostileTexts[0], kHostileTexts[3]);
  for (const double failed : {0, 1}) {
    world.Merge(++pr, kHostileTexts[4]);
    world.Night(suite(500 + 500 * failed, failed, 5));
  }
  world.Merge(++pr);
  Results units = ResultsOf({{"rps", 1}, {"read_p99_ms", 1}}, {.commit = world.Tip(), .id = kHostileTexts[4]});
  units.series[0].unit = "@evil";
  units.series[1].unit = "evil.example|<b>";
  world.Add(units);
  return bisection;
}

TEST_CASE("no markup, link or mention in a user's text survives rendering") {
  World world;
  const std::string bisection = TellHostileStory(world);
  Assessor& assessor = world.assessor();
  const std::string first = world.CommitAt(1);
  const std::string slow = world.pulls[kHostileTexts.size() - 1].merge_commit;
  CheckGolden("comment-hostile.md", CommentOn(world, 2));

  std::vector<std::string> pages = {Ask(assessor, AnswerVerdicts),
                                    Ask(assessor, AnswerPullList),
                                    Ask(assessor, AnswerNoise),
                                    Ask(assessor, AnswerRegressions),
                                    Ask(assessor, AnswerSeries, {{"metric", "rps"}, {"last", "2"}}),
                                    Ask(assessor, AnswerSamples, {{"commit", world.Tip()}}),
                                    Ask(assessor, AnswerDiff, {{"a", first}, {"b", slow}}),
                                    Ask(assessor, AnswerExplain, {{"metric", "rps"}, {"at", slow}}),
                                    Ask(assessor, AnswerNightly, {{"commit", slow}}),
                                    Ask(assessor, AnswerNightly),
                                    RenderAlert(ReportContextOn(assessor), world.Of(2))};
  for (const char* length : {"full", "short"}) {
    pages.push_back(Ask(assessor, AnswerRange, {{"from", first}, {"length", length}}));
  }
  pages.push_back(bisection);
  pages.push_back(Ask(assessor, AnswerPullList, {{"numbers", "1,2,7"}}));
  for (const std::string& page : pages) {
    CHECK_HOLDS(page, "evil");
    CHECK_LACKS(page, "<!-- nightjar:alert failure");
    CHECK_LACKS(OutsideCode(RenderedHtml(page)), "evil");
  }

  const NightlySummary summary =
      SummariseNightly(assessor, *assessor.snapshot().timeline().Find(world.PlaceOf(slow)), Detail::kFull);
  const std::string slack = RenderSummary(ReportContextOn(assessor), summary, Medium::kSlack);
  CHECK_HOLDS(slack, "&lt;");
  CHECK(slack.find('<') == slack.find("<https://nightjar.example"));
  CHECK(slack.find('<') == slack.rfind('<'));
}

TEST_CASE("every line of a TSV has its header's cells, and none is a formula") {
  World world;
  TellHostileStory(world);
  for (const auto answer : {AnswerVerdicts, AnswerPullList, AnswerRange, AnswerDiff, AnswerExplain, AnswerRegressions,
                            AnswerBisect, AnswerNightlies, AnswerNightly, AnswerNoise, AnswerSeries, AnswerSamples}) {
    const std::string first = world.CommitAt(1);
    std::map<std::string, std::string> query = {
        {"from", first}, {"a", first}, {"b", world.Tip()}, {"at", world.pulls[0].merge_commit}, {"pr", "2"}};
    const std::string tsv = Ask(world.assessor(), answer, query, Format::kTsv);
    std::set<size_t> widths;
    for (const std::string_view line : Split(std::string_view(tsv).substr(0, tsv.size() - 1), '\n')) {
      widths.insert(Split(line, '\t').size());
      CHECK_FALSE(line.starts_with('@'));
    }
    CHECK(widths.size() == 1);
    CHECK_LACKS(tsv, "\t@");
  }
}

}  // namespace
}  // namespace nightjar
