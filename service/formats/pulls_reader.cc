#include "formats/pulls_reader.h"

#include <algorithm>
#include <unordered_map>

#include "base/stages.h"
#include "base/text.h"
#include "formats/json/json_node.h"
#include "formats/json/json_reader.h"
#include "formats/table/table_reader.h"
#include "formats/text/date_reader.h"
#include "formats/text/fields.h"
#include "formats/text/gzip.h"
#include "formats/text/text_decoder.h"
#include "model/revert_clues.h"

namespace nightjar {
namespace {

const TableReader::Names kPullNumberNames = {"pr", "number", "prnumber", "pullrequest"};
const TableReader::Names kMergedAtNames = {"mergedat"};
const TableReader::Names kMergeCommitNames = {"mergecommit", "mergecommitoid", "mergecommitsha"};
const TableReader::Names kTitleNames = {"title"};

// Keeps each PR once, in the order of the file.
class PullList {
 public:
  void Add(PullRequest pull) {
    if (pull.number == PrNumber()) throw BadValue("the PR has no number");
    CheckName("base branch", pull.base);
    CheckName("head branch", pull.head_branch);
    std::replace_if(
        pull.title.begin(), pull.title.end(), [](unsigned char c) { return c < 0x20 || c == 0x7F; }, ' ');
    const auto [found, is_new] = index_.try_emplace(pull.number.value(), pulls_.size());
    if (is_new) {
      pulls_.push_back(std::move(pull));
      return;
    }
    PullRequest& earlier = pulls_[found->second];
    if (!pull.Merged()) return;
    if (earlier.merge_commit.empty()) {
      earlier = std::move(pull);
    } else if (!pull.merge_commit.empty() && !SameCommit(earlier.merge_commit, pull.merge_commit)) {
      throw BadValue(fmt::format("PR {} is listed twice, with the merge commits {} and {}", pull.number,
                                 earlier.merge_commit, pull.merge_commit));
    }
  }

  std::vector<PullRequest> Take() && { return std::move(pulls_); }

 private:
  std::vector<PullRequest> pulls_;
  std::unordered_map<int, size_t> index_;
};

// Older versions of gh give an open PR Go's zero time.
bool IsMergeTime(std::optional<Time> time) { return time > 0; }

bool IsClosedState(std::string_view state) { return Lower(state) == "closed"; }

std::vector<PullRequest> ReadPullRows(TableReader table, DateReader& dates) {
  const auto required = [&](TableReader::Names names, std::string_view title) {
    const auto column = table.Find(names);
    if (!column) table.Fail(fmt::format("the header has no column \"{}\"", title));
    return column;
  };
  const auto number = required(kPullNumberNames, "pr");
  const auto merged_at = required(kMergedAtNames, "mergedAt");
  const auto merge_commit = required(kMergeCommitNames, "mergeCommit");
  const auto title = table.Find(kTitleNames);
  const auto base = table.Find({"base", "baserefname", "basebranch"});
  const auto head_branch = table.Find({"headrefname", "headbranch", "branch"});
  const auto head_commit = table.Find({"headrefoid", "headcommit", "headsha"});
  const auto commits = table.Find({"commits"});
  const auto state = table.Find({"state"});
  const size_t least_cells = std::max({number, merged_at, merge_commit}).value_or(0) + 1;
  PullList pulls;
  while (table.Next(least_cells)) {
    const auto time = table.Read(merged_at, [&](std::string_view cell) { return dates.Read(cell, table.line()); });
    const bool merged = IsMergeTime(time);
    // A line of totals or a remark has no head.
    const bool has_head = !table.Cell(head_branch).empty() || !table.Cell(head_commit).empty();
    if (!merged && (!has_head || table.Cell(number).empty() || IsClosedState(table.Cell(state)))) continue;
    try {
      pulls.Add({PrNumber(table.Read(number, ReadCount).value_or(0)), std::string(table.Cell(title)),
                 merged ? time : std::nullopt, merged ? table.Read(merge_commit, ReadCommit) : "",
                 std::string(table.Cell(base)), std::string(table.Cell(head_branch)),
                 table.Read(head_commit, ReadCommit), table.Read(commits, ReadCount)});
    } catch (const BadValue& error) {
      table.Fail(error.what());
    }
  }
  return std::move(pulls).Take();
}

void ReadJsonPull(const JsonNode& item, PullList& pulls) {
  for (const std::string_view key : {"mergedAt", "mergeCommit"}) {
    if (item.Has(key)) continue;
    item.Fail(fmt::format("no \"{}\"; use gh pr list --state merged --json {}", key,
                          "number,title,mergedAt,mergeCommit,baseRefName,headRefName,headRefOid"));
  }
  const JsonNode merged_at = item["mergedAt"];
  const auto time = ParseIsoTime(merged_at.Text());
  if (!time && !merged_at.Text().empty()) merged_at.Fail(Quoted(merged_at.Text()) + " is not an ISO 8601 time");
  const bool merged = IsMergeTime(time);
  const bool has_head = item.Has("headRefName") || item.Has("headRefOid");
  if (!merged && (!has_head || IsClosedState(item["state"].Text()))) return;
  const JsonNode merge = item["mergeCommit"];
  const JsonNode commits = item["commits"];
  PullRequest pull = {PrNumber(item[item.Has("pr") ? "pr" : "number"].Read(ReadCount).value_or(0)),
                      item["title"].Text(),
                      merged ? time : std::nullopt,
                      merged ? (merge.IsObject() ? merge["oid"] : merge).Read(ReadCommit) : "",
                      item[item.Has("base") ? "base" : "baseRefName"].Text(),
                      item["headRefName"].Text(),
                      item["headRefOid"].Read(ReadCommit)};
  if (!commits.IsArray()) {
    pull.commit_count = (commits.IsObject() ? commits["totalCount"] : commits).Read(ReadCount);
  } else if (commits.size() > 0) {
    pull.commit_count = static_cast<int>(commits.size());
  }
  pull.reverts = ReadRevertClues(item["body"].Text()).pulls;
  pulls.Add(std::move(pull));
}

std::vector<PullRequest> ReadJsonPulls(std::string_view text, const std::string& name) {
  PullList pulls;
  ForEachJsonDocument(text, name, [&](const JsonNode& root) {
    if (!root.IsArray()) return ReadJsonPull(root, pulls);
    root.ForEachItem([&](const JsonNode& item) { ReadJsonPull(item, pulls); });
  });
  return std::move(pulls).Take();
}

}  // namespace

std::vector<PullRequest> ReadPulls(std::string_view bytes, const std::string& name, const TableHints& hints) {
  const StageTimer timer(Stage::kRead);
  std::string unpacked;
  if (IsGzip(bytes)) bytes = unpacked = Gunzip(bytes, name, ReadOptions().max_bytes);
  std::string decoded;
  const std::string_view text = DecodeText(bytes, name, decoded);
  if (StartsLikeJson(text)) return ReadJsonPulls(text, name);
  const auto table = TableReader::Open(text, name, {kPullNumberNames, kTitleNames, kMergedAtNames, kMergeCommitNames});
  if (!table) {
    throw InputError(
        fmt::format("{}:1: no header with the columns pr, title, mergedAt, mergeCommit, base and headRefName", name));
  }
  DateReader dates(hints.date_order);
  std::vector<PullRequest> pulls = ReadPullRows(*table, dates);
  if (dates.Settle(name)) pulls = ReadPullRows(*table, dates);
  return pulls;
}

}  // namespace nightjar
