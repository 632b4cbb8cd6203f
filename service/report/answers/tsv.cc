#include "report/answers/tsv.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cmath>
#include <utility>

#include "base/checkpoint.h"
#include "base/markdown.h"
#include "base/text.h"

namespace nightjar {

TsvWriter::TsvWriter(std::string& out, std::string_view header) : out_(out) {
  for (const std::string_view name : Split(header, ' ')) Cell(name);
  columns_ = written_;
  EndLine();
}

TsvWriter::TsvWriter(std::string& out, std::string_view header, const Catalog& catalog)
    : TsvWriter(out, std::string(header) + (catalog.HasTestbeds() ? " testbed" : "")) {
  ends_with_testbed_ = catalog.HasTestbeds();
  if (ends_with_testbed_) --columns_;
}

TsvWriter& TsvWriter::SeriesName(const Series& series) {
  testbed_ = series.testbed;
  return Text(series.scenario).Text(series.backend).Text(series.metric);
}

TsvWriter& TsvWriter::Cell(std::string_view text) {
  if (written_++ > 0) out_ += '\t';
  out_ += text;
  return *this;
}

TsvWriter& TsvWriter::Text(std::string_view text) {
  const std::string line = OneLine(text);
  const bool active = Trim(line).find_first_of("=+-@\"") == 0;
  return Cell(active ? "'" + line : line);
}

TsvWriter& TsvWriter::Number(std::optional<double> number) {
  return Cell(number && std::isfinite(*number) ? fmt::format("{}", *number + 0.0) : "");
}

TsvWriter& TsvWriter::Numbers(const std::vector<PrNumber>& numbers) {
  return Cell(fmt::format("{}", fmt::join(numbers, " ")));
}

bool TsvWriter::StandsOnce(size_t pulls) const {
  constexpr size_t kMostRepeatedPulls = 250;
  return pulls > (compact_ ? 0 : kMostRepeatedPulls);
}

TsvWriter& TsvWriter::GroupCell(size_t index) {
  if (index < groups_listed_) return Cell(fmt::format("group-{}", index));
  ++groups_listed_;
  return Cell(fmt::format("group-{}: {}", index, fmt::join(groups_.All()[index]->first, " ")));
}

TsvWriter& TsvWriter::OtherPulls(const Assessment& assessment, const Others& others) {
  return StandsOnce(others.PullCount()) ? GroupCell(groups_.IndexOf(assessment, others.All()))
                                        : Numbers(others.Pulls());
}

TsvWriter& TsvWriter::LikelyPulls(const Assessment& assessment) {
  const std::vector<PrNumber>& likely = assessment.adjacent->likely;
  return StandsOnce(likely.size()) ? GroupCell(groups_.IndexOfLikely(assessment)) : Numbers(likely);
}

TsvWriter& TsvWriter::RowCells(const Row& row, const Series& series) {
  SeriesName(series).Number(row.pre).Number(row.post).Number(row.delta_pct).Number(row.delta_abs);
  return Cell(Name(row.band)).Cell(Name(row.status)).Cell(fmt::format("{}", fmt::join(row.notes.Names(), " ")));
}

TsvWriter& TsvWriter::FailureCells(const Failure& failure, const Series& series) {
  SeriesName(series).Cell("").Number(failure.value).Cell("").Cell("").Cell("");
  return Cell("failure").Cell(failure.preexisting ? "preexisting" : "");
}

TsvWriter& TsvWriter::Pull(std::optional<PrNumber> number) {
  return Cell(number ? std::to_string(number->value()) : "");
}

void TsvWriter::EndWithConclusion(const Assessment& assessment) {
  static const size_t kCells = Split(kConclusionColumns, ' ').size();
  while (written_ + kCells < columns_) Cell("");
  Cell(assessment.blame ? Name(*assessment.blame) : "").OtherPulls(assessment, assessment.sharers);
  Pull(assessment.acknowledgement == nullptr ? std::nullopt : std::optional(assessment.acknowledgement->pr));
  Cell(Name(assessment.next_step)).Cell(assessment.alarm ? "true" : "false");
  Cell(assessment.cleared ? Name(*assessment.cleared) : "").EndLine();
}

void TsvWriter::EndLine() {
  Checkpoint();
  while (written_ < columns_) Cell("");
  if (ends_with_testbed_) Text(std::exchange(testbed_, {}));
  out_ += '\n';
  written_ = 0;
}

}  // namespace nightjar
