#include "formats/tools/catch2_console.h"

#include <re2/re2.h>

#include <optional>
#include <string>

#include "formats/text/bad_value.h"
#include "formats/text/fields.h"
#include "formats/tools/namesakes.h"
#include "formats/tools/tool_log.h"

namespace nightjar {
namespace {

constexpr std::string_view kCatchFailure = "Benchmark failed (";
constexpr size_t kCatchNumberColumns = 44;  // Of each line; the name has the rest.

bool IsRuleOf(char c, std::string_view line) {
  return line.size() > kCatchNumberColumns && line.find_first_not_of(c) == std::string_view::npos;
}

// Undoes a line break. Catch2 breaks at spaces and around punctuation, and hyphenates where it finds neither.
void AppendWrapped(std::string& name, std::string_view piece, bool last_line_was_full) {
  if (piece.empty()) return;
  if (last_line_was_full && name.ends_with('-')) {
    name.pop_back();
  } else if (!name.empty() && std::string_view(".:*+-=&/\\").find(name.back()) == std::string_view::npos &&
             std::string_view("[({<|").find(piece.front()) == std::string_view::npos) {
    name += ' ';
  }
  name += piece;
}

class Catch2ConsolePass {
 public:
  explicit Catch2ConsolePass(ResultsBuilder& builder) : builder_(builder) {}

  void ReadLine(std::string_view line, size_t /*number*/) {
    const std::string_view text = Trim(line);
    if (IsRuleOf('-', text)) {
      ReadRule(text.size());
    } else if (IsRuleOf('.', text)) {
      Finish();
      test_ = title_;
      part_ = Part::kOther;
    } else if (IsRuleOf('=', text)) {
      Finish();
      part_ = Part::kOther;
    } else if (text.starts_with("benchmark name ") && text.find(" iterations ") != std::string_view::npos) {
      Finish();
      part_ = Part::kColumns;
      mean_is_in_row_ = text.ends_with("mean");
    } else if (part_ == Part::kTitle) {
      ReadTitle(line);
    } else if (part_ == Part::kRows) {
      ReadRow(line);
    }
  }

  // Only now is the name whole. A benchmark that started and gave no mean has crashed.
  void Finish() {
    if (!running_.empty()) {
      const std::string scenario = test_.empty() ? running_ : test_ + "/" + running_;
      if (!mean_) {
        builder_.AddError(scenario);
      } else {
        repeats_.Note(scenario);
        builder_.Add({scenario, {}, kTimeMetric, mean_->unit}, mean_->value);
      }
    }
    running_.clear();
    name_.clear();
    mean_.reset();
    statistics_rows_ = 0;
  }

 private:
  enum class Part { kOther, kTitle, kColumns, kRows };

  struct Mean {
    double value = 0;
    std::string unit;
  };

  void ReadRule(size_t width) {
    Finish();
    name_width_ = width - kCatchNumberColumns;
    part_ = part_ == Part::kColumns ? Part::kRows : part_ == Part::kTitle ? Part::kOther : Part::kTitle;
    if (part_ == Part::kTitle) title_.clear();
  }

  // The test case, then its sections, which are indented.
  void ReadTitle(std::string_view line) {
    constexpr size_t kMaxTitleBytes = 2000;  // Past the limit on names: it is refused if it is ever used.
    if (title_.size() > kMaxTitleBytes) return;
    if (line.starts_with(' ') && !title_.empty()) title_ += '/';
    AppendWrapped(title_, Trim(line).substr(0, kMaxTitleBytes), last_size_ == name_width_ + kCatchNumberColumns);
    last_size_ = Trim(line).size();
  }

  void Start(std::string_view last_piece) {
    AppendWrapped(name_, Trim(last_piece), last_size_ == name_width_);
    std::string name = name_;
    CheckName("scenario", test_.empty() ? name : test_ + "/" + name);
    Finish();
    running_ = std::move(name);
    last_size_ = Trim(last_piece).size();
    wraps_below_ = false;
  }

  void SetMean(const std::string& value, const std::string& unit) {
    mean_ = Mean{ReadUngroupedNumber(value), unit == "m" ? "min" : unit};
  }

  void ContinueName(std::string_view piece) {
    AppendWrapped(running_, piece, last_size_ == name_width_);
    CheckName("scenario", running_);
    last_size_ = piece.size();
  }

  // The row of the mean, then that of the standard deviation. Catch2 puts the lines of a long name above the figures,
  // or, in some versions, beside these rows and below them.
  void ReadStatistics(std::string_view name_piece, const std::string& value, const std::string& unit) {
    if (running_.empty()) {
      return builder_.Warn(fmt::format(
          "a result in the table of {} has no name that could be read; --reporter xml avoids that", Quoted(test_)));
    }
    ContinueName(name_piece);
    wraps_below_ = !name_piece.empty();
    if (++statistics_rows_ == 1) SetMean(value, unit);
    if (statistics_rows_ >= 2 && !wraps_below_) Finish();
  }

  void ReadRow(std::string_view line) {
    static const RE2 first_row(R"((\S.*?) +\d[\d,.]* +\d[\d,.]* +(\d\S*) ([nuµm]?s|m) *)");
    static const RE2 statistics(R"((|\S.*?) +(\S+) ([nuµm]?s|m)(?: +\S+ (?:[nuµm]?s|m)){2} *)");
    constexpr size_t kMaxRowBytes = 2000;
    const std::string_view text = Trim(line);
    const re2::StringPiece piece(line.data(), line.size());
    const bool may_be_timed = line.size() <= kMaxRowBytes && (text.ends_with('s') || text.ends_with('m'));
    const bool may_be_name = !text.empty() && text.size() <= name_width_;
    std::string name, value, unit;
    if (const size_t at = line.find(kCatchFailure); at != std::string_view::npos) {
      ReadFailure(line, at);
    } else if (may_be_timed && RE2::FullMatch(piece, statistics, &name, &value, &unit)) {
      ReadStatistics(name, value, unit);
    } else if (may_be_timed && RE2::FullMatch(piece, first_row, &name, &value, &unit)) {
      Start(name);
      if (mean_is_in_row_) SetMean(value, unit);
    } else if (may_be_name && wraps_below_ && mean_) {
      ContinueName(text);
    } else if (may_be_name && name_.size() <= kMaxRowBytes) {
      if (mean_) Finish();
      AppendWrapped(name_, text, last_size_ == name_width_);
      last_size_ = text.size();
    } else {
      if (mean_) Finish();
      name_.clear();
    }
  }

  void ReadFailure(std::string_view line, size_t at) {
    const bool is_late = Trim(line.substr(0, at)).empty() && !running_.empty() && !mean_;
    if (!is_late) Start(line.substr(0, std::min(at, name_width_)));
    Finish();
    if (!is_late) return;
    // From here on, Catch2 prints each cell under the wrong heading.
    part_ = Part::kOther;
    builder_.Warn(
        fmt::format("a failure garbled the rest of the table of {}; --reporter xml avoids that", Quoted(test_)));
  }

  ResultsBuilder& builder_;
  RepeatedNames repeats_{builder_};
  Part part_ = Part::kOther;
  std::string title_;    // What stood between the last two rules.
  std::string test_;     // The title, once dots have shown it to be a test's.
  std::string name_;     // The lines so far of a wrapped name.
  std::string running_;  // The benchmark whose rows these are.
  std::optional<Mean> mean_;
  int statistics_rows_ = 0;
  bool wraps_below_ = false;  // The last row held a piece of its name.
  size_t name_width_ = 0;
  size_t last_size_ = 0;
  bool mean_is_in_row_ = false;  // With --benchmark-no-analysis.
};

}  // namespace

bool IsCatch2Console(std::string_view text) {
  static const RE2 pattern(R"((?m)^ *benchmark name +samples +iterations )");
  return RE2::PartialMatch({text.data(), text.size()}, pattern);
}

void ReadCatch2Console(std::string_view text, ResultsBuilder& builder) {
  Catch2ConsolePass pass(builder);
  ForEachLine(text, builder.options().name, std::bind_front(&Catch2ConsolePass::ReadLine, &pass));
  pass.Finish();
}

}  // namespace nightjar
