#include "formats/table/results_table.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <functional>
#include <set>
#include <tuple>
#include <unordered_map>
#include <utility>

#include "formats/table/table_reader.h"
#include "formats/text/date_reader.h"
#include "formats/text/fields.h"
#include "formats/text/number_reader.h"

namespace nightjar {
namespace {

const TableReader::Names kCommitNames = {"commit", "commitsha", "commithash", "commitid", "sha", "sha8"};
const TableReader::Names kTimeNames = {"runended", "timestamp", "datetime", "time", "runtime", "date"};
const TableReader::Names kScenarioNames = {"scenario", "benchmark", "name"};
const TableReader::Names kMetricNames = {"metric"};
const TableReader::Names kValueNames = {"value"};
const TableReader::Names kRemarkNames = {"comment", "comments", "description", "note", "notes",
                                         "remark",  "remarks",  "host",        "link", "url"};
const TableReader::Names kTotalNames = {"total", "totals", "grandtotal", "sum", "average"};

bool IsOneOf(TableReader::Names names, std::string_view text) {
  return std::find(names.begin(), names.end(), ColumnKey(text)) != names.end();
}

std::optional<TableReader> OpenResultsTable(std::string_view text, const std::string& name) {
  return TableReader::Open(text, name, {kCommitNames, kTimeNames, kScenarioNames, kMetricNames, kValueNames});
}

bool IsNumber(std::string_view cell) {
  try {
    NumberReader("", NumberReader::Habit::kNone).Read(cell, 0);
    return !cell.empty();
  } catch (const BadValue&) {
    return false;
  }
}

// One reading of a table, from its header to its end.
class ResultsTablePass {
 public:
  ResultsTablePass(TableReader table, NumberReader& numbers, DateReader& dates, ResultsBuilder& builder)
      : table_(std::move(table)), numbers_(numbers), dates_(dates), builder_(builder) {}

  void Read() {
    if (!scenario_) table_.Fail("the header has no column \"scenario\"");
    if (metric_ && !value_) table_.Fail("the header has a column \"metric\" but no column \"value\"");
    if (value_ && !metric_) table_.Fail("the header has a column \"value\" but no column \"metric\"");
    FindTimeColumns();
    try {
      metric_ ? ReadLongRows() : ReadWideRows();
    } catch (const BadValue& error) {
      table_.Fail(error.what());
    }
  }

 private:
  using Column = TableReader::Column;

  // A column "time" or "runtime" may hold the run's date, its time of day, or in a wide table a metric.
  void FindTimeColumns() {
    const Column date = table_.Find({"date"});
    const Column time = table_.Find({"time"});
    time_ = table_.Find(kTimeNames);
    if (!time_ || (time_ != time && time_ != table_.Find({"runtime"}))) return;
    const std::string first = FirstCell(time_, [](std::string_view) { return true; });
    if (date && time_ == time && first.find(':') <= 2) {
      clock_ = std::exchange(time_, date);
    } else if (date && (first.empty() || (IsNumber(first) && (!metric_ || !MayBeRecentTime(first))))) {
      time_ = date;
    } else if (!metric_ && IsNumber(first)) {
      if (FirstCell(time_, std::not_fn(MayBeRecentTime)).empty()) {
        table_.Fail(fmt::format(R"({} may be a date or a measurement; name the column "timestamp" or "duration")",
                                Quoted(first)),
                    time_);
      }
      time_.reset();
    }
  }

  // The first that is not blank and is `wanted`.
  std::string FirstCell(Column column, const std::function<bool(std::string_view)>& wanted) const {
    for (TableReader ahead = table_; ahead.Next(0);) {
      const std::string_view cell = ahead.Cell(column);
      if (!IsBlankField(cell) && wanted(cell)) return std::string(cell);
    }
    return {};
  }

  std::optional<Time> ReadTime() {
    return table_.Read(time_, [&](std::string_view cell) {
      if (!clock_) return dates_.Read(cell, table_.line());
      return dates_.Read(Trim(fmt::format("{} {}", cell, table_.Cell(clock_))), table_.line());
    });
  }

  // Most rows belong to the run of the row before.
  void SelectRun() {
    const std::array columns = {commit_, time_, clock_, run_, branch_, pr_, testbed_, machine_};
    bool same = has_run_;
    for (size_t i = 0; i < columns.size(); ++i) {
      if (!columns[i] || run_cells_[i] == table_.Cell(columns[i])) continue;
      run_cells_[i] = table_.Cell(columns[i]);
      same = false;
    }
    if (same) return;
    has_run_ = true;
    builder_.SelectRun({table_.Read(commit_, ReadCommit), ReadTime(), std::string(table_.Cell(run_)),
                        std::string(table_.Cell(branch_)), PrNumber::IfAny(table_.Read(pr_, ReadCount)),
                        Label(testbed_), Label(machine_)});
  }

  std::string Label(Column column) const {
    return IsBlankField(table_.Cell(column)) ? "" : std::string(table_.Cell(column));
  }

  SeriesName RowName() const {
    SeriesName name = {table_.Cell(scenario_), table_.Cell(backend_), table_.Cell(metric_), table_.Cell(unit_)};
    if (name.scenario.empty()) table_.Fail("is blank", scenario_);
    if (commit_ && table_.Cell(commit_).empty() && IsOneOf(kTotalNames, name.scenario)) {
      table_.Fail(fmt::format("{} sums up other rows; remove it", Quoted(name.scenario)), scenario_);
    }
    if (direction_) name.direction = table_.Read(direction_, ReadDirection);
    return WithBackendSplit(name, backend_ && (metric_ || !name.backend.empty()));
  }

  void ReadLongRows() {
    const size_t least_cells = std::max({commit_, scenario_, metric_, value_}).value_or(0) + 1;
    while (table_.Next(least_cells)) {
      RefuseUnnamedCells();
      SelectRun();
      builder_.Add(RowName(), table_.Number(value_, numbers_));
    }
  }

  // Such a cell is often the second half of a number with a decimal comma. The first column may be a row index.
  void RefuseUnnamedCells() const {
    for (const size_t column : unnamed_) {
      if (table_.Cell(column).empty()) continue;
      table_.Fail(fmt::format("{} stands in a column that has no name", Quoted(table_.Cell(column))), column);
    }
  }

  std::vector<size_t> UnnamedColumns() const {
    std::vector<size_t> columns;
    for (size_t column = 1; column < table_.header().size(); ++column) {
      if (table_.header()[column].empty()) columns.push_back(column);
    }
    // Rows that end early would otherwise pay for each of a long tail of them.
    constexpr size_t kMaxChecked = 16;
    columns.resize(std::min(columns.size(), kMaxChecked));
    return columns;
  }

  std::vector<size_t> MetricColumns() const {
    const std::set<Column> taken = {time_, clock_,  scenario_, backend_, unit_,   direction_,
                                    run_,  branch_, pr_,       testbed_, machine_};
    std::vector<size_t> columns;
    std::set<std::string> seen;
    for (size_t column = 0; column < table_.header().size(); ++column) {
      const std::string& title = table_.header()[column];
      if (title.empty() || taken.contains(column) || IsOneOf(kCommitNames, title) || IsOneOf(kRemarkNames, title)) {
        continue;
      }
      if (!seen.insert(Lower(title)).second) table_.Fail("the header has it twice", column);
      columns.push_back(column);
    }
    if (columns.empty()) table_.Fail("the header has neither \"metric\" and \"value\" nor a column for each metric");
    return columns;
  }

  void ReadWideRows() {
    const std::vector<size_t> columns = MetricColumns();
    std::unordered_map<std::string, std::vector<std::optional<ResultsBuilder::Slot>>> slots_by_row;
    const size_t least_cells = std::max<Column>({commit_, scenario_, columns.back()}).value_or(0) + 1;
    std::string key;
    while (table_.Next(least_cells)) {
      RefuseUnnamedCells();
      SelectRun();
      SeriesName name = RowName();
      key.assign(name.scenario).append(1, '\0').append(name.backend).append(1, '\0').append(name.unit);
      key += static_cast<char>(name.direction);
      std::vector<std::optional<ResultsBuilder::Slot>>* slots = nullptr;
      for (size_t i = 0; i < columns.size(); ++i) {
        const double value = table_.Number(columns[i], numbers_);
        if (std::isnan(value)) continue;
        if (slots == nullptr) slots = &slots_by_row.try_emplace(key, columns.size()).first->second;
        std::optional<ResultsBuilder::Slot>& slot = (*slots)[i];
        if (!slot) {
          name.metric = table_.header()[columns[i]];
          slot = builder_.FindSlot(name);
        }
        builder_.Add(*slot, value);
      }
    }
  }

  TableReader table_;
  NumberReader& numbers_;
  DateReader& dates_;
  ResultsBuilder& builder_;
  const Column commit_ = table_.Find(kCommitNames);
  const Column scenario_ = table_.Find(kScenarioNames);
  const Column metric_ = table_.Find(kMetricNames);
  const Column value_ = table_.Find(kValueNames);
  const Column backend_ = table_.Find({"backend"});
  const Column unit_ = table_.Find({"unit", "units"});
  const Column direction_ = table_.Find({"direction", "better"});
  const Column run_ = table_.Find({"run", "runid"});
  const Column branch_ = table_.Find({"branch"});
  const Column pr_ = table_.Find({"pr", "prnumber", "pullrequest", "pullrequestnumber"});
  const Column testbed_ = table_.Find({"testbed"});
  const Column machine_ = table_.Find({"machine"});
  const std::vector<size_t> unnamed_ = UnnamedColumns();
  Column time_;
  Column clock_;
  std::array<std::string, 8> run_cells_;
  bool has_run_ = false;
};

}  // namespace

SeriesName WithBackendSplit(SeriesName name, bool backend_is_given) {
  const auto split = SplitScenarioLabel(name.scenario, backend_is_given ? std::optional(name.backend) : std::nullopt);
  if (split) std::tie(name.scenario, name.backend) = *split;
  return name;
}

bool IsResultsTable(std::string_view text) { return OpenResultsTable(text, "").has_value(); }

void ReadResultsTable(std::string_view text, ResultsBuilder& builder) {
  const ReadOptions& options = builder.options();
  const auto table = OpenResultsTable(text, options.name);
  if (!table) {
    throw InputError(
        fmt::format("{}:1: no header with columns such as commit, time, scenario, metric and value", options.name));
  }
  NumberReader numbers(options.hints.decimal, table->NumberHabit());
  DateReader dates(options.hints.date_order);
  ResultsTablePass(*table, numbers, dates, builder).Read();
  const bool numbers_misread = numbers.Settle(options.name);
  if (dates.Settle(options.name) || numbers_misread) {
    builder.Take();
    ResultsTablePass(*table, numbers, dates, builder).Read();
  }
}

}  // namespace nightjar
