#include <random>

#include "formats/reading.h"
#include "formats/rules/rules_reader.h"

namespace nightjar {
namespace {

// A long table with one series, and a row for each value.
std::string TableOfValues(char separator, std::initializer_list<std::string_view> values) {
  std::string text = fmt::format("scenario{0}metric{0}value\n", separator);
  for (const std::string_view value : values) text += fmt::format("a{0}m{0}{1}\n", separator, value);
  return text;
}

TEST_CASE("rows of one run are gathered, even when apart") {
  const Results results = ReadResults(
      "commit,time,scenario,metric,value,run,branch,pr\n"
      "ABCDEF12,2026-05-04T03:00:00Z,a,m,1,,,\n"
      "abcdef12,2026-05-04T03:00:00Z,a,m,2,r2,topic,#7\n"
      "abcdef12,2026-05-04 05:00+02:00,a,m,3,,,\n",
      {.name = "in"});
  REQUIRE(results.runs.size() == 2);
  CHECK(results.runs[0].commit == "abcdef12");
  CHECK(results.runs[0].time == MakeTime(2026, 5, 4, 3));
  CHECK(results.runs[0].samples == std::vector<Sample>{{0, 1}, {0, 3}});
  CHECK(results.runs[1].id == "r2");
  CHECK(results.runs[1].branch == "topic");
  CHECK(results.runs[1].pr == PrNumber(7));
}

TEST_CASE("defaults fill only what a table lacks") {
  const ReadOptions options = {.name = "in", .defaults = {"1234567", 99, "r", "main", PrNumber(3)}};
  const Results results = ReadResults("commit,scenario,metric,value,pr\nabcdef1,a,m,1,\n,a,m,2,4\n", options);
  REQUIRE(results.runs.size() == 2);
  CHECK(results.runs[0].commit == "abcdef1");
  CHECK(results.runs[0].pr == PrNumber(3));
  CHECK(results.runs[0].time == 99);
  CHECK(results.runs[1].commit == "1234567");
  CHECK(results.runs[1].pr == PrNumber(4));
  CHECK_HOLDS(Refusal(TableOfValues(',', {"1"}), {.name = "in"}), "in:2: no commit");
  CHECK(SamplesIn(TableOfValues(',', {"1"}), {.needs_commit = false}) == "a m=1\n");
}

TEST_CASE("a wide table has a metric for each other column") {
  const Results results = ReadResults(
      "scenario\tbackend\tcommit_sha\tsha8\trun_ended\t RPS \tidle\tCommitsFailed_max\tNotes\r\n"
      "read[rocks]\trocks\t1234567890\t12345678\t2026-04-02 03:10:00\t5000.5\t\t0\trerun\r\n",
      {.name = "in"});
  CHECK(SampleLines(results) == "read on rocks RPS=5000.5\nread on rocks CommitsFailed_max=0\n");
  CHECK(results.series.size() == 2);
  CHECK(results.runs.at(0).commit == "1234567890");
}

TEST_CASE("the rules know a wide table's metrics in any case, and as words") {
  const Rules keeper = ReadRules("keeper");
  const Results results = ReadResults("Commit,Scenario,RPS,Read P99,COMMITS FAILED MAX,Own\n,a,1,2,3,4\n", ForCommit());
  std::vector<std::string_view> names;
  names.reserve(results.series.size());
  for (const Series& series : results.series) names.push_back(keeper.CanonicalMetric(series.metric));
  CHECK(names == std::vector<std::string_view>{"rps", "read_p99_ms", "KeeperCommitsFailed", "Own"});
  CHECK(ReadRules("generic").DirectionOf("Commit Latency", Direction::kUnknown) == Direction::kLower);
}

TEST_CASE("wide PR runs carry a branch and a short commit") {
  const Results results =
      ReadResults("branch\tscenario\tsha8\trun_ended\trps\nfix\tread[default]\t12345678\t2026-04-02\t7\n", {});
  CHECK(SampleLines(results) == "read on default rps=7\n");
  CHECK(results.runs.at(0).branch == "fix");
  CHECK(results.runs.at(0).commit == "12345678");
}

TEST_CASE("a benchmark's parameters are no backend") {
  CHECK(SamplesIn("scenario,metric,value\ntest_x[10],m,1\nb[rocks],m,2\n") == "test_x[10] m=1\nb on rocks m=2\n");
  CHECK(SamplesIn("scenario,backend,metric,value\ntest_x[big],,m,1\ntest_x[big],gcc,m,2\nb[gcc],gcc,m,3\n") ==
        "test_x[big] m=1\ntest_x[big] on gcc m=2\nb on gcc m=3\n");
}

TEST_CASE("a header alone is an empty table") {
  CHECK(ReadResults("commit\ttime\tscenario\tmetric\tvalue", {}).runs.empty());
  CHECK(Refusal(" \n") == "in: the file is empty");
}

TEST_CASE("absent is never zero") {
  CHECK(SamplesIn(TableOfValues(',', {"", "NaN", "-inf", "+Infinity", "null", "N/A", "\\N", "0"})) == "a m=0\n");
}

TEST_CASE("the layout of a saved table does not matter") {
  for (const std::string_view text : {
           "Results by name, time\n\nscenario,metric,value\n\n,,\na b,m,1.5\n",
           "sep=;\r\n VALUE ;Metric;\"Scenario\";\r\n1,5;m; a b ;\r\n",
           "scenario\tmetric\tvalue\ra b\tm\t1.5\r",
           ",scenario,metric,value,host\n0, \"a b\" ,m,+1.5,x\n",
           "scenario,metric,value\n# Rerun, \"later\nscenario,metric,value\na b\u00A0,m,15e-1,,",
       }) {
    CAPTURE(text);
    CHECK(SamplesIn(text) == "a b m=1.5\n");
  }
}

TEST_CASE("quotes") {
  CHECK(SamplesIn("scenario,metric,value\n\"a,\"\"b\"\"\",m,1\n5\" disk,m,2\n") == "a,\"b\" m=1\n5\" disk m=2\n");
  CHECK(SamplesIn("scenario\tmetric\tvalue\n\"a\tm\"\t1\n\"a\" or \"b\"\t\"m\"\t2\n") ==
        "\"a m\"=1\n\"a\" or \"b\" m=2\n");
  CHECK_HOLDS(Refusal("scenario,metric,value\n\"a,m,1\nb,m,2\n"), "in:2: a quote opens a cell and never closes");
  CHECK_HOLDS(Refusal("scenario,metric,value,note\na,m,1,\"two\nlines\"\na,m,x,\n"), "in:4: ");
}

TEST_CASE("a later row settles a doubtful number") {
  CHECK(SamplesIn(TableOfValues('\t', {"1,234", "0.5"})) == "a m=1234\na m=0.5\n");
  CHECK(SamplesIn(TableOfValues('\t', {"1,234", "0,5"})) == "a m=1.234\na m=0.5\n");
  CHECK(SamplesIn(TableOfValues('\t', {"1.234", "2.345,5"})) == "a m=1234\na m=2345.5\n");
  CHECK(SamplesIn(TableOfValues('\t', {"1.234"})) == "a m=1.234\n");
}

TEST_CASE("a number that stays doubtful needs a hint") {
  CHECK_HOLDS(Refusal(TableOfValues('\t', {"7", "1,234"})), "in:3: \"1,234\" is ambiguous");
  CHECK_HOLDS(Refusal(TableOfValues(';', {"1.234"})), "--decimal point or --decimal comma");
  CHECK_HOLDS(Refusal(TableOfValues(';', {"1.5", "2,5"})), "in:3: \"2,5\" and \"1.5\" on line 2");
  ReadOptions options = ForCommit();
  options.hints.decimal = "comma";
  CHECK(SamplesIn(TableOfValues(';', {"1,234", "1.234"}), options) == "a m=1.234\na m=1234\n");
  CHECK_HOLDS(Refusal(TableOfValues(';', {"1.5"}), options), "with a decimal comma");
  options.hints.decimal = "dot";
  CHECK_HOLDS(Refusal(TableOfValues(';', {"1"}), options), "point or comma");
}

TEST_CASE("a later row settles a doubtful date") {
  const std::string text = "time,scenario,metric,value\n01/02/2026,a,m,1\n";
  CHECK(ReadResults(text + "13/02/2026,a,m,1\n", ForCommit()).runs.at(0).time == MakeTime(2026, 2, 1));
  CHECK(ReadResults(text + "02/13/2026,a,m,1\n", ForCommit()).runs.at(0).time == MakeTime(2026, 1, 2));
  CHECK_HOLDS(Refusal(text), "--date-order dmy or --date-order mdy (in a request, date_order=)");
  CHECK_HOLDS(Refusal(text + "13/02/2026,a,m,1\n02/13/2026,a,m,1\n"), "written in two ways");
  ReadOptions options = ForCommit();
  options.hints.date_order = "mdy";
  CHECK(ReadResults(text, options).runs.at(0).time == MakeTime(2026, 1, 2));
}

TEST_CASE("a column \"time\" beside \"date\" is the time of day, or a metric") {
  CHECK(ReadResults("date,time,scenario,m\n2026-05-04,3:30 PM,a,1\n", ForCommit()).runs.at(0).time ==
        MakeTime(2026, 5, 4, 15, 30));
  CHECK(SamplesIn("date,time,scenario\n2026-05-04,46000,a\n") == "a time=46000\n");
}

TEST_CASE("a wide table's column \"time\" is a metric if it holds what is no date") {
  const std::string head = "benchmark,time,peak\n";
  CHECK(SamplesIn(head + "a,35000,64\n") == "a time=35000\na peak=64\n");
  CHECK(SamplesIn(head + "a,,\na,inf,\nb,900000000,\n") == "b time=900000000\n");
  CHECK(SamplesIn(head + "a,46000,\nb,12.5,\n") == "a time=46000\nb time=12.5\n");
  CHECK(SamplesIn("date,runtime,name\n2026-05-04,1778772600,a\n") == "a runtime=1778772600\n");
  CHECK(SamplesIn(head + "a,2026-05-04,64\n") == "a peak=64\n");
  CHECK_HOLDS(Refusal(head + "a,1778772600,64\n"), "\"1778772600\" may be a date or a measurement");
  CHECK(ReadResults("time,scenario,metric,value\n1778772600,a,m,1\n", ForCommit()).runs.at(0).time == 1778772600);
}

TEST_CASE("a year of two digits comes last only if the file or the user says so") {
  const std::string text = "time,scenario,metric,value\n26/05/04,a,m,1\n";
  CHECK_HOLDS(Refusal(text), "in:2: \"26/05/04\" is ambiguous: the year may come first");
  CHECK_HOLDS(Refusal(text + "26/05/05,a,m,1\n"), "the year may come first");
  CHECK(ReadResults(text + "27/05/04,a,m,1\n", ForCommit()).runs.at(0).time == MakeTime(2004, 5, 26));
  ReadOptions options = ForCommit();
  options.hints.date_order = "dmy";
  CHECK(ReadResults(text, options).runs.at(0).time == MakeTime(2004, 5, 26));
}

TEST_CASE("a number's comma does not shift cells into a blank last one") {
  const std::string head = "name,date,x,y\n";
  CHECK_HOLDS(Refusal(head + "a,,5,120,\n"), "in:2: the row has 5 cells, but the header has 4; if \"5,120\" is one");
  CHECK_HOLDS(Refusal(head + "a,,12,5,\nb,,7,\n"), "in:2: ");
  CHECK_HOLDS(Refusal(head + "b,,7,\na,,12,5,\n"), "in:3: ");
  CHECK_HOLDS(Refusal(head + "b,,7,1,\na,,5,120,,\n"), "in:3: ");
  CHECK_HOLDS(Refusal("scenario,metric,value,backend\na,m,1,234.5,\n"), "\"1,234.5\"");
  CHECK(SamplesIn(head + "a,,5,120,\nb,,7,1,\n") == "a x=5\na y=120\nb x=7\nb y=1\n");
  CHECK(SamplesIn(head + "a,,\"5\",\"120\",\n") == "a x=5\na y=120\n");
  CHECK(SamplesIn("name,date,x,y,\na,,5,120,\n") == "a x=5\na y=120\n");
}

TEST_CASE("units of one dimension agree, and others are refused") {
  const std::string text = "scenario,metric,value,unit,direction\na,m,1500,µs,\n";
  CHECK(SamplesIn(text + "a,m,1.5,ms,\n") == "a m=1500000 ns lower\na m=1500000 ns lower\n");
  CHECK(SamplesIn(text + "a,m,1,ns,Higher\n") == "a m=1500000 ns higher\na m=1 ns higher\n");
  CHECK_HOLDS(Refusal(text + "a,m,1,MB,\n"), "in:3: \"m\" of \"a\" has the unit \"MB\" here");
  CHECK_HOLDS(Refusal(text + "a,m,1,ns,lower\na,m,1,ns,higher\n"), "in:4: \"m\" of \"a\" had the opposite direction");
  CHECK_HOLDS(Refusal(text + "a,m,1e308,s,\n"), "too large");
}

TEST_CASE("a bad table is refused with the place and the cause") {
  const std::string head = "commit,scenario,metric,value\n";
  CHECK(Refusal(head + "abcdef1,a,m,fast\n") == "in:2: column \"value\": \"fast\" is not a number");
  CHECK_HOLDS(Refusal(head + "abcdef1,a,m,1,5\n"), "has 5 cells, but the header has 4");
  CHECK_HOLDS(Refusal(head + "abcdef1,m,1\n"), "has 3 cells, but the header has 4");
  CHECK_HOLDS(Refusal(head + "abc,a,m,1\n"), "\"abc\" is not a commit");
  CHECK_HOLDS(Refusal(head + "1.23E+07,a,m,1\n"), "a spreadsheet took the hash for a number");
  CHECK_HOLDS(Refusal(head + ",Total,m,1\n"), "sums up other rows");
  CHECK_HOLDS(Refusal(head + "abcdef1,,m,\n"), "column \"scenario\": is blank");
  CHECK_HOLDS(Refusal(head + "abcdef1,a" + '\0' + ",m,1\n"), "holds a control character");
  CHECK_HOLDS(Refusal(head + "abcdef1," + std::string(1001, 'a') + ",m,1\n"), "longer than 1000 bytes");
  CHECK_HOLDS(Refusal("scenario,metric,value,\na,m,1,5\n"), "a column that has no name");
  CHECK_HOLDS(Refusal("commit,scenario,value\n"), "no column \"metric\"");
  CHECK_HOLDS(Refusal("commit,scenario,metric\n"), "no column \"value\"");
  CHECK_HOLDS(Refusal("commit,scenario,rps,RPS\n"), "the header has it twice");
  CHECK_HOLDS(Refusal("scenario,metric,value,Value\n"), "the header has it twice");
}

TEST_CASE("too many series are refused before the rest is read") {
  ReadOptions options = ForCommit();
  options.max_series = 2;
  CHECK(SamplesIn("commit,scenario,x,y\n,a,1,2\n", options) == "a x=1\na y=2\n");
  CHECK_THROWS_AS(ReadResults("commit,scenario,x,y\n,a,1,2\n,b,3,4\nbroken\n", options), LimitError);
}

TEST_CASE("a grouped number is read rightly or refused, in any locale") {
  std::mt19937 random(5);
  int read = 0;
  for (int round = 0; round < 300; ++round) {
    const bool comma = random() % 2 == 0;
    std::string text = "scenario;metric;value\n";
    std::vector<Sample> expected;
    for (int row = 0; row < 2; ++row) {
      std::string whole = std::to_string(random() % (random() % 2 == 0 ? 1000 : 5'000'000));
      const std::string fraction = std::to_string(random() % 10000 + 10000).substr(1, random() % 5);
      expected.push_back({0, std::stod(fmt::format("{}.{}", whole, fraction))});
      for (int at = static_cast<int>(whole.size()) - 3; at > 0; at -= 3) whole.insert(at, comma ? "." : ",");
      text += fmt::format("a;m;{}{}{}\n", whole, fraction.empty() ? "" : comma ? "," : ".", fraction);
    }
    CAPTURE(text);
    if (Refusal(text).find("is ambiguous") != std::string::npos) continue;
    CHECK(ReadResults(text, ForCommit()).runs.at(0).samples == expected);
    ++read;
  }
  CHECK(read > 250);
}

}  // namespace
}  // namespace nightjar
