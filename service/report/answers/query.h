#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "analysis/review/explanation.h"
#include "analysis/review/range.h"
#include "report/present/report_context.h"

namespace nightjar {

enum class Format { kMarkdown, kJson, kTsv };

// Throws InputError.
Format ParseFormat(std::string_view name);

// The parameters of a question, from flags or from a URL. A getter throws InputError, naming the parameter.
struct Query {
  std::map<std::string, std::string> values;

  // Empty if absent.
  std::string Text(const std::string& key) const;
  bool Flag(const std::string& key) const;
  std::optional<int> Integer(const std::string& key, int least, int most) const;
  std::optional<PrNumber> Pull(const std::string& key) const;
  // Separated by commas or spaces; a "#" may lead. Ascending, each once.
  std::vector<PrNumber> PullNumbers(const std::string& key) const;
  SeriesFilter Filter() const { return {Text("scenario"), Text("backend"), Text("metric"), Text("testbed")}; }
};

// The commit that a tag, branch or prefix names.
using RevisionResolver = std::function<std::optional<std::string>(const std::string& revision)>;

// One question being answered.
struct AnswerContext : ReportContext {
  RevisionResolver resolve;
  Format format = Format::kJson;
  Query query;
  std::string out;
  std::function<void(std::string& out)> flush;  // If set, may take what `out` holds so far.
  // The place of the last commit of the line that a commit off it contains.
  std::function<std::optional<Place>(const std::string& commit, const CommitLine& line)> last_contained;

  // The place of the tag or commit in `key`, which must be on the first-parent line.
  Place PlaceOf(const std::string& key) const;
  // A date, time, tag or commit. One that was merged in stands for its merge.
  RangeBound Moment(const std::string& key) const;
  // The same, but one on a side branch stands for where that left the line. Absent, it is that end of the history.
  RangeBound Start(const std::string& key) const;
  RangeBound End(const std::string& key) const;
};

struct Outcome {
  Verdict worst = Verdict::kClean;  // For --fail-on.
  std::optional<Gate> gate;
  std::optional<int> last_page;  // Of a paged list.
  // For the command line to print, where the format has no place for them.
  std::vector<std::string> warnings;
};

// Cuts `items` down to the page that "page" and "per_page" ask for; leaves it whole without "per_page".
template <typename T>
std::optional<int> KeepPage(const Query& query, std::vector<T>& items) {
  const auto size = query.Integer("per_page", 1, 1000);
  if (!size) return std::nullopt;
  const size_t begin = std::min(items.size(), size_t(query.Integer("page", 1, 1'000'000).value_or(1) - 1) * *size);
  const int last_page = std::max<int>(1, (items.size() + *size - 1) / *size);
  items.erase(items.begin() + std::min(items.size(), begin + *size), items.end());
  items.erase(items.begin(), items.begin() + begin);
  return last_page;
}

}  // namespace nightjar
