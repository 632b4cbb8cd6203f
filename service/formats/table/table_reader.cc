#include "formats/table/table_reader.h"

#include <algorithm>

#include "base/text.h"
#include "formats/text/text_decoder.h"

namespace nightjar {
namespace {

constexpr size_t kMaxColumns = 200'000;
constexpr std::string_view kTooManyCells = "the row has more than 200000 cells";
constexpr size_t kMaxTitleLines = 50;

std::string_view TrimPadding(std::string_view cell) {
  for (size_t before = 0; before != cell.size();) {
    before = cell.size();
    cell = Trim(cell);
    for (const std::string_view invisible : {"\u00A0", "\uFEFF", "\u200B"}) {
      if (cell.starts_with(invisible)) cell.remove_prefix(invisible.size());
      if (cell.ends_with(invisible)) cell.remove_suffix(invisible.size());
    }
  }
  return cell;
}

// Nearly every cell has visible ASCII at both ends.
inline std::string_view TrimCell(std::string_view cell) {
  const auto visible = [](char c) { return static_cast<signed char>(c) > ' '; };
  return cell.empty() || (visible(cell.front()) && visible(cell.back())) ? cell : TrimPadding(cell);
}

// The offset of the quote that closes the one that `text` starts with, or npos.
size_t ClosingQuote(std::string_view text) {
  size_t at = text.find('"', 1);
  while (at != std::string_view::npos && text.substr(at).starts_with("\"\"")) at = text.find('"', at + 2);
  return at;
}

// Two cells that would be one number but for the comma between them, such as "5,120" or, unless `grouped`, "12,5".
std::string_view SplitNumber(const std::vector<std::string_view>& cells, bool grouped) {
  constexpr std::string_view kWhole = "0123456789";
  for (size_t i = 1; i < cells.size(); ++i) {
    const std::string_view left = cells[i - 1];
    const std::string_view right = cells[i];
    // Quotes or padding would stand between them.
    if (left.empty() || right.empty() || left.data() + left.size() + 1 != right.data()) continue;
    const std::string_view whole = left.substr(left.starts_with('-') ? 1 : 0);
    const std::string_view group = right.substr(0, right.find('.'));
    if (whole.empty() || whole.find_first_not_of(grouped ? kWhole : "0123456789.") != std::string_view::npos) continue;
    if (group.empty() || group.find_first_not_of(kWhole) != std::string_view::npos) continue;
    if (!grouped || (whole.size() <= 3 && whole.front() != '0' && group.size() == 3)) {
      return {left.data(), left.size() + 1 + right.size()};
    }
  }
  return {};
}

}  // namespace

std::string ColumnKey(std::string_view header) {
  std::string key = Lower(header);
  std::erase_if(key, [](char c) { return c == ' ' || c == '_' || c == '-' || c == '.' || c == '#'; });
  return key;
}

TableReader::TableReader(std::string_view text, std::string name, char separator, size_t line)
    : rest_(text), name_(std::move(name)), separator_(separator), line_(line), next_line_(line) {}

std::optional<TableReader> TableReader::Open(std::string_view text, const std::string& name,
                                             std::initializer_list<Names> columns) {
  std::optional<TableReader> best;
  ptrdiff_t best_count = 1;
  // A title may happen to hold two of the names, so look a little further for a line that has more.
  for (size_t line = 1, left = kMaxTitleLines; !text.empty() && left > 0; ++line) {
    const std::string_view candidate = TakeLine(text);
    if (candidate.find_first_not_of(" \t,;") == std::string_view::npos) continue;
    --left;
    for (const char separator : {'\t', ',', ';', '|'}) {
      TableReader table(candidate, name, separator, line);
      if (!table.SplitRow().empty() || table.cells_.size() < 2) continue;
      for (const std::string_view cell : table.cells_) table.keys_.push_back(ColumnKey(cell));
      const auto count = std::count_if(columns.begin(), columns.end(), [&](Names names) { return table.Has(names); });
      if (count <= best_count) continue;
      table.header_.assign(table.cells_.begin(), table.cells_.end());
      table.cells_.clear();
      table.rest_ = text;
      best = std::move(table);
      best_count = count;
      left = count > 2 ? 0 : std::min<size_t>(left, 3);
    }
  }
  return best;
}

bool TableReader::Has(Names names) const {
  return std::find_first_of(keys_.begin(), keys_.end(), names.begin(), names.end()) != keys_.end();
}

TableReader::Column TableReader::Find(Names names) const {
  for (const std::string_view name : names) {
    const auto found = std::find(keys_.begin(), keys_.end(), name);
    if (found == keys_.end()) continue;
    const size_t column = found - keys_.begin();
    if (std::count(found, keys_.end(), name) > 1) Fail("the header has it twice", column);
    return column;
  }
  return std::nullopt;
}

std::string_view TableReader::Unescaped(std::string_view quoted) {
  const std::string_view inner = quoted.substr(1, quoted.size() - 2);
  if (inner.find('"') == std::string_view::npos) return TrimCell(inner);
  std::string& plain = unescaped_.emplace_back();
  for (size_t i = 0; i < inner.size(); i += inner[i] == '"' ? 2 : 1) plain += inner[i];
  return TrimCell(plain);
}

std::string_view TableReader::SplitRow() {
  cells_.clear();
  unescaped_.clear();
  line_ = next_line_++;
  const std::string_view from_row = rest_;
  const std::string_view row = TakeLine(rest_);
  const bool has_quotes = row.find('"') != std::string_view::npos;
  if (has_quotes && separator_ != '\t' && !row.starts_with("# ")) {
    rest_ = from_row;
    return SplitRowWithQuotes();
  }
  for (size_t start = 0; start <= row.size();) {
    if (cells_.size() == kMaxColumns) return kTooManyCells;
    const size_t end = std::min(row.find(separator_, start), row.size());
    const std::string_view cell = TrimCell({row.data() + start, end - start});
    const bool quoted = has_quotes && cell.starts_with('"') && ClosingQuote(cell) == cell.size() - 1;
    cells_.push_back(quoted ? Unescaped(cell) : cell);
    start = end + 1;
  }
  return {};
}

std::string_view TableReader::SplitRowWithQuotes() {
  const auto take_cell = [&] {
    const auto* end = std::find_if(rest_.begin(), rest_.end(), [&](char c) { return c == separator_ || c == '\n'; });
    const std::string_view cell = rest_.substr(0, end - rest_.begin());
    rest_.remove_prefix(cell.size());
    return TrimCell(cell);
  };
  while (cells_.size() < kMaxColumns) {
    while (rest_.starts_with(' ')) rest_.remove_prefix(1);
    if (rest_.starts_with('"')) {
      const size_t close = ClosingQuote(rest_);
      if (close == std::string_view::npos) return "a quote opens a cell and never closes";
      const std::string_view quoted = rest_.substr(0, close + 1);
      rest_.remove_prefix(quoted.size());
      if (!take_cell().empty()) return "text follows a cell's closing quote; inside quotes, write a quote twice";
      next_line_ += std::count(quoted.begin(), quoted.end(), '\n');
      cells_.push_back(Unescaped(quoted));
    } else {
      cells_.push_back(take_cell());
    }
    const bool more = rest_.starts_with(separator_);
    if (!rest_.empty()) rest_.remove_prefix(1);
    if (!more) return {};
  }
  return kTooManyCells;
}

bool TableReader::IsFiller() const {
  if (std::all_of(cells_.begin(), cells_.end(), [](auto cell) { return cell.empty(); })) return true;
  const bool is_remark = cells_.front().starts_with("# ") || cells_.front() == "```";
  if (is_remark && cells_.size() < header_.size()) return true;
  return std::equal(cells_.begin(), cells_.end(), header_.begin(), header_.end());
}

size_t TableReader::UsualSurplus() const {
  size_t least = cells_.size();
  bool all_grouped = !SplitNumber(cells_, /*grouped=*/true).empty();
  for (TableReader ahead = *this; !ahead.rest_.empty() && ahead.SplitRow().empty();) {
    if (ahead.IsFiller()) continue;
    least = std::min(least, ahead.cells_.size());
    if (least <= header_.size()) return 0;
    all_grouped = all_grouped && !SplitNumber(ahead.cells_, /*grouped=*/true).empty();
  }
  return all_grouped ? 0 : least - header_.size();
}

void TableReader::RefuseSplitNumber() {
  if (!usual_surplus_) usual_surplus_ = UsualSurplus();
  if (cells_.size() <= header_.size() + *usual_surplus_) return;
  std::string_view number = SplitNumber(cells_, /*grouped=*/true);
  if (number.empty()) number = SplitNumber(cells_, /*grouped=*/false);
  if (number.empty()) return;
  Fail(
      fmt::format("the row has {}, but the header has {}; if {} is one number, put quotes around it; if not, end the "
                  "header and every row alike",
                  Counted(cells_.size(), "cell"), header_.size(), Quoted(number)));
}

bool TableReader::Next(size_t least_cells) {
  while (!rest_.empty()) {
    if (const std::string_view fault = SplitRow(); !fault.empty()) Fail(fault);
    if (IsFiller()) continue;
    if (cells_.size() <= header_.size()) {
      usual_surplus_ = 0;
    } else if (separator_ == ',' && cells_.back().empty()) {
      RefuseSplitNumber();
    }
    while (cells_.size() > header_.size() && cells_.back().empty()) cells_.pop_back();
    if (cells_.size() >= least_cells && cells_.size() <= header_.size()) return true;
    const bool split_cell = cells_.size() > header_.size() && separator_ != '\t';
    const std::string_view first = *std::find_if(cells_.begin(), cells_.end(), [](auto cell) { return !cell.empty(); });
    Fail(fmt::format("the row that starts with {} has {}, but the header has {}{}", Quoted(first),
                     Counted(cells_.size(), "cell"), header_.size(),
                     split_cell ? fmt::format("; put quotes around a cell that holds \"{}\"", separator_) : ""));
  }
  return false;
}

void TableReader::Fail(std::string_view cause, Column column) const {
  if (!column) throw InputError(fmt::format("{}:{}: {}", name_, line_, cause));
  const std::string& title = header_[*column];
  throw InputError(fmt::format("{}:{}: column {}: {}", name_, line_,
                               title.empty() ? std::to_string(*column + 1) : Quoted(title), cause));
}

}  // namespace nightjar
