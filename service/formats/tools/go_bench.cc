#include "formats/tools/go_bench.h"

#include <re2/re2.h>

#include <algorithm>
#include <map>
#include <set>
#include <tuple>

#include "formats/text/bad_value.h"
#include "formats/text/fields.h"
#include "formats/tools/go_events.h"
#include "formats/tools/tool_log.h"

namespace nightjar {
namespace {

std::string_view GoMetric(std::string_view unit) {
  if (unit == "ns/op" || unit == "sec/op") return kTimeMetric;
  if (unit == "B/op") return kAllocatedBytesMetric;
  if (unit == "allocs/op") return "allocations";
  return unit == "MB/s" ? kThroughputMetric : unit;
}

std::string GoScenario(std::string_view package, std::string_view name) {
  return fmt::format("{}{}{}", package, package.empty() || name.empty() ? "" : ".", name);
}

// "Benchmarking" and the like are ordinary words.
bool IsGoBenchmarkName(std::string_view word) {
  constexpr std::string_view kPrefix = "Benchmark";
  return word.starts_with(kPrefix) && (word == kPrefix || word[kPrefix.size()] < 'a' || word[kPrefix.size()] > 'z');
}

// The "-8" that shows GOMAXPROCS, or the end of a sub-benchmark's own name that looks like it.
std::string_view ProcsSuffix(std::string_view name) {
  const size_t dash = name.find_last_not_of("0123456789");
  return dash < name.size() - 1 && name[dash] == '-' ? name.substr(dash) : "";
}

// The name that Go ends with a tab, wherever a benchmark's own output has pushed it. Empty if there is none.
std::string_view TabbedName(std::string_view line) {
  static const RE2 name(R"((Benchmark(?:[^a-z\s]\S*)?) *\t)");
  static const RE2 logged(R"(^ +\S+\.go:\d+: )");
  const re2::StringPiece piece(line.data(), line.size());
  re2::StringPiece found;
  if (!RE2::PartialMatch(piece, name, &found) || RE2::PartialMatch(piece, logged)) return {};
  return {found.data(), found.size()};
}

// The pairs of value and unit that end `text`, with Go's tab before each and the count of iterations before all.
std::string_view TabbedPairs(std::string_view text) {
  const auto is_value = [](std::string_view word) { return word == "+Inf" || ParsePlainNumber(word); };
  std::string_view head = text;
  for (size_t tab = head.rfind('\t'); tab != std::string_view::npos; tab = head.rfind('\t')) {
    std::string_view field = head.substr(tab);
    const std::string_view value = TakeWord(field);
    const std::string_view unit = TakeWord(field);
    if (!is_value(value) || unit.empty() || is_value(unit) || !TakeWord(field).empty()) break;
    head = head.substr(0, tab);
  }
  return !head.empty() && head.back() >= '0' && head.back() <= '9' ? text.substr(head.size()) : "";
}

// Go names a benchmark that fails in its first iteration without the suffix that its timings have, and perhaps before
// it names the package. So errors wait for the end of the file.
class GoErrors {
 public:
  // No name means the whole package.
  void Add(std::string_view name, bool has_suffix) { unplaced_.emplace_back(name, has_suffix); }

  // The errors since the last call are this package's.
  void Place(std::string_view package) {
    for (const auto& [name, has_suffix] : unplaced_) errors_.emplace(package, name, has_suffix);
    unplaced_.clear();
  }

  void NoteTimed(std::string_view name) {
    (name.find('/') == std::string_view::npos ? suffixes_ : possible_suffixes_).insert(ProcsSuffix(name));
  }

  void Report(ResultsBuilder& builder) {
    if (suffixes_.empty()) suffixes_.insert(possible_suffixes_.size() == 1 ? *possible_suffixes_.begin() : "");
    for (const auto& [package, name, has_suffix] : errors_) {
      const std::string scenario = GoScenario(package, name);
      if (has_suffix) {
        builder.AddError(scenario);
      } else {
        for (const std::string_view suffix : suffixes_) builder.AddError(scenario + std::string(suffix));
      }
    }
  }

 private:
  std::vector<std::pair<std::string_view, bool>> unplaced_;
  std::set<std::tuple<std::string_view, std::string_view, bool>> errors_;
  std::set<std::string_view> suffixes_;
  std::set<std::string_view> possible_suffixes_;  // Of sub-benchmarks.
};

class GoBenchPass {
 public:
  GoBenchPass(NumberReader& numbers, ResultsBuilder& builder) : numbers_(numbers), builder_(builder) {}

  void ReadLine(std::string_view line, size_t number) {
    static const RE2 verdict(R"(\s*(?:ok|FAIL)\s+\S+\s+(?:\d[\d.]*s|\(cached\)|\[\w+ failed\]).*)");
    std::string_view rest = line;
    const std::string_view first = TakeWord(rest);
    in_header_ = in_header_ || first == "goos:" || first == "goarch:" || first == "pkg:";
    if (first == "cpu:" && in_header_) {
      builder_.SelectRun({.machine = ReadCpuModel(rest)});
    } else if (first == "pkg:") {
      package_ = TakeWord(rest);
      CheckName("package", package_);
      EnterPackage();
    } else if ((first == "ok" || first == "FAIL") && RE2::FullMatch({line.data(), line.size()}, verdict)) {
      EndPackage(first == "FAIL", TakeWord(rest));
    } else if (first == "Unit") {
      ReadUnitLine(rest);
    } else {
      ReadBenchmarkLine(line, number);
    }
    crashed_ = crashed_ || line.starts_with("panic: ") || line.starts_with("fatal error: ");
  }

  // A test program that is run by itself, or killed, prints no verdict.
  void EndOutput() {
    const bool failed = started_ || (crashed_ && !(running_.empty() && package_.empty()));
    EndPackage(failed, package_);
  }

  void Finish() { errors_.Report(builder_); }

 private:
  void EnterPackage() {
    in_package_ = true;
    errors_.Place(package_);
  }

  void ReadBenchmarkLine(std::string_view line, size_t number) {
    std::string_view rest = line;
    const std::string_view first = TakeWord(rest);
    if (const std::string_view name = TabbedName(line); !name.empty()) {
      Start(name, /*is_certain=*/true);
      rest = line.substr(name.data() + name.size() - line.data());
    } else if (IsGoBenchmarkName(first) && !started_) {
      Start(first, /*is_certain=*/false);
      if (Trim(rest).empty()) announced_ = first;
    } else {
      rest = line;
    }
    if (const size_t at = line.find("--- FAIL: Benchmark"); at != std::string_view::npos) {
      rest = line.substr(at + std::string_view("--- FAIL:").size());
      Fail(TakeWord(rest));
    } else if (line.find("--- SKIP: Benchmark") != std::string_view::npos) {
      Stop();
    } else if (!running_.empty()) {
      // What a benchmark prints comes between its name and its result.
      ReadResult(rest, number, /*follows_name=*/rest.size() < line.size());
    }
  }

  void Start(std::string_view name, bool is_certain) {
    WarnOfNoResult();
    running_ = name;
    in_header_ = false;
    started_ = is_certain;
  }

  void Stop() {
    running_ = {};
    started_ = false;
  }

  void WarnOfNoResult() {
    if (started_) builder_.Warn(fmt::format("{} started, but no result of it could be read", Quoted(running_)));
  }

  void Fail(std::string_view name) {
    CheckName("scenario", name);
    const std::string_view suffix = ProcsSuffix(name);
    const bool has_suffix = (started_ && name == running_) ||
                            (!suffix.empty() && (name.find('/') == std::string_view::npos ||
                                                 name.substr(0, name.size() - suffix.size()) == announced_));
    // A parent fails with its sub-benchmark, and has no timings of its own.
    const bool is_echo = last_failed_ == name || last_failed_.starts_with(std::string(name) + '/');
    if (!is_echo) errors_.Add(name, has_suffix);
    if (in_package_) errors_.Place(package_);
    last_failed_ = name;
    Stop();
  }

  // A panic or a failed build may name no benchmark.
  void EndPackage(bool failed, std::string_view package) {
    CheckName("package", package);
    if (failed && !running_.empty()) {
      Fail(running_);
    } else if (failed && (crashed_ || last_failed_.empty())) {
      errors_.Add({}, /*has_suffix=*/true);
    }
    errors_.Place(package);
    WarnOfNoResult();
    Stop();
    last_failed_ = {};
    in_package_ = crashed_ = false;
  }

  void ReadUnitLine(std::string_view rest) {
    const std::string_view unit = TakeWord(rest);
    for (std::string_view word = TakeWord(rest); word.find('=') != std::string_view::npos; word = TakeWord(rest)) {
      if (word.starts_with("better=")) directions_[unit] = ReadDirection(word.substr(word.find('=') + 1));
    }
  }

  // The number of iterations, then pairs of value and unit. Programs other than Go may put spaces between them.
  void ReadResult(std::string_view text, size_t line, bool follows_name) {
    std::string_view pairs = TabbedPairs(text);
    if (pairs.empty()) {
      pairs = text;
      if (!ParseInteger(TakeWord(pairs))) return;
      std::string_view ahead = pairs;
      const bool is_timed = pairs.find("/op") != std::string_view::npos;
      if (!is_timed && !(follows_name && !started_ && ParsePlainNumber(TakeWord(ahead)))) return;
    } else if (!started_ && !follows_name && pairs.find("/op") == std::string_view::npos) {
      return;
    }
    const std::string scenario = GoScenario(package_, running_);
    errors_.NoteTimed(running_);
    EnterPackage();
    Stop();
    for (std::string_view value = TakeWord(pairs); !value.empty(); value = TakeWord(pairs)) {
      const std::string_view unit = TakeWord(pairs);
      if (unit.empty()) throw BadValue(value, "has no unit");
      const auto stated = directions_.find(unit);
      builder_.Add({scenario, {}, GoMetric(unit), unit, stated == directions_.end() ? Direction() : stated->second},
                   numbers_.Read(value, line));
    }
  }

  NumberReader& numbers_;
  ResultsBuilder& builder_;
  GoErrors errors_;
  std::string_view package_;
  std::string_view running_;      // Named, but with no result yet.
  std::string_view announced_;    // With -v, Go first prints the bare name on a line of its own.
  std::string_view last_failed_;  // In this package.
  bool started_ = false;          // Go has begun the line of `running_`'s result.
  bool in_package_ = false;       // Else `package_` may be the one before.
  bool in_header_ = true;         // Elsewhere, "cpu:" is something that a benchmark printed.
  bool crashed_ = false;
  std::map<std::string_view, Direction> directions_;
};

}  // namespace

bool IsGoBench(std::string_view text) {
  static const RE2 pattern(R"((?m)^[ \t]*Benchmark\S*[ \t]+\d+[ \t]+\d\S*[ \t]+\S|--- FAIL: Benchmark|^goos: )"
                           R"(|^goarch: |^FAIL\t\S+(?: \[(?:build|setup) failed\]|\t[\d.]+s$))");
  return RE2::PartialMatch({text.data(), text.size()}, pattern) || HasGoEvents(text);
}

void ReadGoBench(std::string_view text, ResultsBuilder& builder) {
  const std::string& file = builder.options().name;
  const bool is_json = HasGoEvents(text);
  const std::vector<GoOutput> outputs = is_json ? UnwrapGoEvents(text, file) : std::vector<GoOutput>();
  ReadWithNumbers(builder, NumberReader::Habit::kPoint, [&](NumberReader& numbers) {
    GoBenchPass pass(numbers, builder);
    const auto read = [&](std::string_view output, std::span<const size_t> lines) {
      ForEachLine(output, file, std::bind_front(&GoBenchPass::ReadLine, &pass), lines);
      pass.EndOutput();
    };
    if (!is_json) read(text, {});
    for (const GoOutput& output : outputs) read(output.text, output.lines);
    pass.Finish();
  });
}

}  // namespace nightjar
