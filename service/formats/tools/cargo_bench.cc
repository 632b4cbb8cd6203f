#include "formats/tools/cargo_bench.h"

#include <re2/re2.h>

#include <algorithm>
#include <functional>
#include <map>
#include <set>

#include "formats/text/bad_value.h"
#include "formats/text/fields.h"
#include "formats/tools/cargo_finding.h"
#include "formats/tools/divan.h"
#include "formats/tools/gungraun.h"
#include "formats/tools/name_scopes.h"
#include "formats/tools/tool_log.h"

namespace nightjar {
namespace {

// "parse-0123456789abcdef" in "Running benches/parse.rs (target/release/deps/parse-0123456789abcdef)". Else empty.
std::string_view ProgramIn(std::string_view line) {
  static const RE2 pattern(R"(^\s*Running .*?deps[/\\]([\pL\d_-]+-[0-9a-f]+)(?:\.exe|\.wasm)?(?:[)` ]|$))");
  re2::StringPiece found;
  if (!RE2::PartialMatch({line.data(), line.size()}, pattern, &found)) return {};
  return {found.data(), found.size()};
}

using ProgramLabels = std::map<std::string_view, std::string>;

// A program's hash changes with the compiler, so it cannot be part of a name. Programs that differ only in it go by
// their crate, whose unit tests run just before them.
ProgramLabels LabelPrograms(std::string_view text, const std::string& file) {
  const auto stem = [](std::string_view program) { return program.substr(0, program.rfind('-')); };
  std::vector<std::pair<std::string_view, std::string_view>> programs;  // With their crates.
  std::map<std::string_view, std::set<std::string_view>> namesakes;
  std::string_view crate;
  ForEachLine(text, file, [&](std::string_view line, size_t /*number*/) {
    const std::string_view program = ProgramIn(line);
    if (program.empty()) return;
    CheckName("target", program);
    const bool is_crate = line.find(" unittests src") != std::string_view::npos;
    if (is_crate) crate = stem(program);
    if (namesakes[stem(program)].insert(program).second) programs.emplace_back(program, is_crate ? "" : crate);
  });
  ProgramLabels labels;
  std::map<std::string, int> uses;
  for (const auto& [program, its_crate] : programs) {
    std::string label(stem(program));
    if (namesakes[stem(program)].size() > 1 && !its_crate.empty()) label = fmt::format("{}/{}", its_crate, label);
    const int use = ++uses[label];
    labels[program] = use == 1 ? label : fmt::format("{}#{}", label, use);
  }
  return labels;
}

// `target` is the program that printed the finding, where the log says.
using ReportTargetFinding = std::function<void(std::string_view target, const CargoFinding&)>;

// Reads the lines of cargo, libtest and Criterion, and shows every line to the readers of the other harnesses.
class CargoBenchPass {
 public:
  CargoBenchPass(NumberReader& numbers, const ProgramLabels& labels, ResultsBuilder& builder, ReportTargetFinding found)
      : numbers_(numbers),
        labels_(labels),
        builder_(builder),
        found_(std::move(found)),
        divan_(builder, std::bind_front(&CargoBenchPass::Report, this)),
        gungraun_(builder, std::bind_front(&CargoBenchPass::Report, this)) {}

  void ReadLine(std::string_view line, size_t number) {
    const std::string_view text = Trim(line);
    divan_.Read(line);
    gungraun_.Read(line);
    if (const size_t at = line.find("time:   ["); at != std::string_view::npos) {
      ReadCriterionTime(Trim(line.substr(0, at)), line.substr(at));
    } else if (const std::string_view program = ProgramIn(line); !program.empty()) {
      EndProgram();
      target_ = labels_.at(program);
    } else if (text.starts_with("thrpt:  [")) {
      ReadInterval(timed_, kThroughputMetric, text);
    } else if (text.starts_with("test result: ")) {
      running_ = {};
    } else if (const size_t start = TestLineStart(text); start != std::string_view::npos) {
      ReadTestLine(text.substr(start), number);
    } else if (text.find("panicked at") != std::string_view::npos) {
      Fail();
    } else if (text.starts_with("Benchmarking ")) {
      ReadProgress(text.substr(text.find(' ') + 1));
    } else if (text.find("\"benchmark_exe\"") != std::string_view::npos) {
      builder_.Warn("gungraun's JSON is not read; run it with --output-format=default");
    } else if (!running_.empty()) {
      ReadOutcome(text, number);
    }
    ReadCargoError(text);
    if (!text.empty()) previous_ = text;
  }

  // A benchmark that started and gave no time was killed. Standard error, where it starts, may lag behind.
  void EndProgram() {
    if (started_ && !timed_names_.contains(running_)) Fail();
    divan_.FailUnfinished();
    divan_.EndTable();
    gungraun_.EndProgram();
    timed_names_.clear();
    running_ = timed_ = {};
    failed_ = false;
  }

 private:
  void Report(const CargoFinding& finding) { found_(target_, finding); }

  // What a benchmark prints without a newline stands before its result.
  static size_t TestLineStart(std::string_view text) {
    if (text.starts_with("test ") && text.find(" ...") != std::string_view::npos) return 0;
    const size_t result = text.find(" ... bench:");
    return result == std::string_view::npos ? result : text.rfind("test ", result);
  }

  void ReadTestLine(std::string_view text, size_t line) {
    const size_t dots = text.find(" ...");
    running_ = Trim(text.substr(4, dots - 4));
    started_ = running_.find(' ') == std::string_view::npos;
    ReadOutcome(Trim(text.substr(dots + 4)), line);
  }

  void ReadProgress(std::string_view text) {
    running_ = text;
    for (const std::string_view stage : {": Warming up", ": Collecting", ": Analyzing"}) {
      running_ = running_.substr(0, running_.find(stage));
    }
    started_ = running_ != text;
  }

  // A signal or a failed build may name no benchmark.
  void ReadCargoError(std::string_view text) {
    constexpr std::string_view kNotBuilt = "error: could not compile `";
    if (text.starts_with(kNotBuilt)) {
      text.remove_prefix(kNotBuilt.size());
      found_(text.substr(0, text.find('`')), {{}, kErrorMetric});
    } else if (text.find("error: bench failed") != std::string_view::npos) {
      Fail();
      if (divan_.FailUnfinished()) failed_ = true;
      if (!failed_) Report({{}, kErrorMetric});
      failed_ = false;
    }
  }

  void Fail() {
    if (running_.empty()) return;
    Report({running_, kErrorMetric});
    running_ = {};
    failed_ = true;
  }

  // "bench: 1,234.5 ns/iter (+/- 6) = 78 MB/s", "FAILED" or "ignored".
  void ReadOutcome(std::string_view text, size_t line) {
    if (text == "FAILED") Fail();
    if (text == "ok" || text.starts_with("ignored")) running_ = {};
    if (!text.starts_with("bench:")) return;
    text = Trim(text.substr(text.find(':') + 1));
    // The unit is the last word before the spread or the rate. The number before it may be grouped by spaces.
    std::string_view rest = text.substr(std::min(text.find_first_of("(="), text.size()));
    const std::string_view result = Trim(text.substr(0, text.size() - rest.size()));
    const size_t space = result.rfind(' ', result.find("/iter"));
    if (space == std::string_view::npos) throw BadValue(text.empty() ? "bench:" : text, "is not a value with its unit");
    std::string_view after_value = result.substr(space);
    const std::string_view unit = TakeWord(after_value);
    const std::string_view metric = unit.find("/iter") != std::string_view::npos ? kTimeMetric : MetricOfUnit(unit);
    Report({running_, metric, numbers_.Read(Trim(result.substr(0, space)), line), unit});
    if (const size_t equals = rest.find("= "); equals != std::string_view::npos) {
      rest.remove_prefix(equals + 1);
      Report({running_, kThroughputMetric, numbers_.Read(TakeWord(rest), line), TakeWord(rest)});
    }
    running_ = {};
  }

  // Criterion puts a long name on the line above.
  void ReadCriterionTime(std::string_view name, std::string_view interval) {
    if (interval.find('%') != std::string_view::npos) return;
    timed_ = name.empty() ? previous_ : name;
    // What the benchmark printed without a newline stands before its name.
    if (started_ && !running_.empty() && timed_.ends_with(running_)) timed_ = running_;
    CheckName("scenario", timed_);
    timed_names_.insert(timed_);
    running_ = {};
    ReadInterval(timed_, kTimeMetric, interval);
  }

  // "[low unit estimate unit high unit]". In percent, it is the change since the last run.
  void ReadInterval(std::string_view name, std::string_view metric, std::string_view text) {
    if (text.find('%') != std::string_view::npos) return;
    std::string_view rest = text.substr(text.find('[') + 1);
    TakeWord(rest);
    TakeWord(rest);
    const std::string_view value = TakeWord(rest);
    const std::string_view unit = TakeWord(rest);
    if (rest.find(']') == std::string_view::npos) throw BadValue(text, "is not an interval of three values");
    Report({name, metric, ReadUngroupedNumber(std::string(value)), unit});
  }

  NumberReader& numbers_;
  const ProgramLabels& labels_;
  ResultsBuilder& builder_;  // Only for warnings.
  ReportTargetFinding found_;
  DivanLines divan_;
  GungraunLines gungraun_;
  std::string_view target_;
  std::string_view running_;   // Named, but with no result yet.
  std::string_view timed_;     // What Criterion timed last.
  std::string_view previous_;  // The last line that was not empty.
  std::set<std::string_view> timed_names_;
  bool started_ = false;  // `running_` is surely a benchmark, and no line of prose.
  bool failed_ = false;   // A benchmark of this program has.
};

}  // namespace

bool IsCargoBench(std::string_view text) {
  static const RE2 pattern(
      R"((?m)^[ \t]*(?:test .* \.\.\. +)?bench: +\d|time:   \[|^Benchmarking .*: Warming up)"
      R"(|^test result: .* measured|^test \S+ +\.\.\. FAILED|error: bench failed|^error: could not compile `)");
  return RE2::PartialMatch({text.data(), text.size()}, pattern) || HasDivanTable(text) || HasGungraunCounts(text);
}

void ReadCargoBench(std::string_view text, ResultsBuilder& builder) {
  const ProgramLabels labels = LabelPrograms(text, builder.options().name);
  ReadWithNumbers(builder, NumberReader::Habit::kPointAndGroups, [&](NumberReader& numbers) {
    const auto for_each_finding = [&](ReportTargetFinding found) {
      CargoBenchPass pass(numbers, labels, builder, std::move(found));
      ForEachLine(text, builder.options().name, std::bind_front(&CargoBenchPass::ReadLine, &pass));
      pass.EndProgram();
    };
    NameScopes targets(builder.options());
    for_each_finding([&](std::string_view target, const CargoFinding& finding) { targets.Note(target, finding.name); });
    for_each_finding([&](std::string_view target, const CargoFinding& finding) {
      const std::string scenario = targets.Scenario(target, finding.name);
      if (finding.metric == kErrorMetric) {
        const std::string_view program = target.empty() ? "cargo bench" : target;
        return builder.AddError(scenario.empty() ? program : scenario);
      }
      if (scenario != finding.name && target.find('#') != std::string_view::npos) {
        builder.Warn(fmt::format("only its place in the file tells the program {} from another of its name; rename one",
                                 Quoted(target)));
      }
      builder.Add({scenario, {}, finding.metric, finding.unit, finding.direction}, finding.value);
    });
  });
}

}  // namespace nightjar
