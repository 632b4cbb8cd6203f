#include "store/stored_pulls.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <set>
#include <utility>

#include "base/text.h"
#include "store/statements.h"

namespace nightjar {
namespace {

constexpr std::string_view kPullColumns =
    "number, title, merged_at, merge_commit, base, head_branch, head_commit, commit_count, updated_at, merged, "
    "reverts, former_heads, closed_at";
// Past this, further heads of a PR count only until the next push.
constexpr size_t kMostFormerHeads = 1000;

std::string PullNumbersText(const std::vector<PrNumber>& numbers) { return fmt::format("{}", fmt::join(numbers, " ")); }

std::vector<PrNumber> PullNumbersOf(std::string_view text) {
  std::vector<PrNumber> numbers;
  for (const std::string_view word : Split(text, ' ')) {
    if (const auto number = LeadingPullNumber(word)) numbers.push_back(*number);
  }
  return numbers;
}

std::vector<std::string> CommitsOf(std::string_view text) {
  std::vector<std::string> commits;
  for (const std::string_view word : Split(text, ' ')) {
    if (!word.empty()) commits.emplace_back(word);
  }
  return commits;
}

ForgePull PullOfRow(const SqlRow& row) {
  const auto merged_at = row[9].Int() != 0 ? row[2].Optional<Time>() : std::nullopt;
  return {{PrNumber(row[0].Int()), row[1].Text(), merged_at, row[3].Text(), row[4].Text(), row[5].Text(), row[6].Text(),
           row[7].Optional<int>(), PullNumbersOf(row[10].Text()), CommitsOf(row[11].Text()), row[12].Optional<Time>()},
          row[8].Integer()};
}

// Every head that either sighting shows.
std::set<std::string> HeadsIn(const ForgePull& seen, const ForgePull& stored) {
  std::set<std::string> heads(stored.former_heads.begin(), stored.former_heads.end());
  if (heads.size() >= kMostFormerHeads) return heads;
  heads.insert(seen.former_heads.begin(), seen.former_heads.end());
  heads.insert({seen.head_commit, stored.head_commit});
  heads.erase("");
  return heads;
}

ForgePull Combined(ForgePull newer, ForgePull older) {
  std::set<std::string> heads = HeadsIn(newer, older);
  // A sighting of the merge outranks any of the open PR, whose merge commit is only a trial.
  if (std::pair(newer.Merged(), newer.updated_at) < std::pair(older.Merged(), older.updated_at)) {
    std::swap(newer, older);
  }
  if (!older.Merged()) older.merge_commit.clear();
  for (const auto field : {&PullRequest::title, &PullRequest::merge_commit, &PullRequest::base,
                           &PullRequest::head_branch, &PullRequest::head_commit}) {
    if ((newer.*field).empty()) newer.*field = older.*field;
  }
  if (!newer.commit_count) newer.commit_count = older.commit_count;
  if (newer.reverts.empty()) newer.reverts = older.reverts;
  heads.erase(newer.head_commit);
  newer.former_heads.assign(heads.begin(), heads.end());
  return newer;
}

std::optional<ForgePull> StoredPull(Connection& sql, RepoId repo, PrNumber number) {
  static const std::string kSelect = fmt::format("SELECT {} FROM pulls WHERE repo = $1 AND number = $2", kPullColumns);
  const auto row = sql.One(kSelect, {repo, number});
  return row ? std::optional(PullOfRow(*row)) : std::nullopt;
}

bool AddsNothing(const ForgePull& pull, const ForgePull& stored) {
  return static_cast<PullRequest>(Combined(pull, stored)) == static_cast<const PullRequest&>(stored);
}

}  // namespace

int Store::AddPulls(RepoId repo, const std::vector<ForgePull>& pulls) {
  int changed = 0;
  if (pulls.empty()) return changed;
  WriteFacts(repo, [&](Connection& sql) {
    for (const ForgePull& seen : pulls) {
      // Polls mostly see what is known, and then readers are told nothing.
      if (const auto stored = StoredPull(sql, repo, seen.number); stored && AddsNothing(seen, *stored)) {
        // A sighting from in between may yet arrive, such as the closing of a PR that has been reopened since.
        if (!stored->Merged() && seen.updated_at > stored->updated_at) {
          LockRepo(sql, repo);
          sql.Execute("UPDATE pulls SET updated_at = $3 WHERE repo = $1 AND number = $2 AND updated_at < $3",
                      {repo, seen.number, seen.updated_at});
        }
        continue;
      }
      const int64_t seq = NextSeq(sql, repo);
      // Read again under the lock: another replica may have been first.
      const ForgePull pull = Combined(seen, StoredPull(sql, repo, seen.number).value_or(seen));
      sql.Execute("DELETE FROM pulls WHERE repo = $1 AND number = $2", {repo, pull.number});
      sql.Execute(
          "INSERT INTO pulls VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13, $14, $15)",
          {repo, pull.number, seq, pull.title, pull.merged_at.value_or(0), pull.merge_commit, pull.base,
           pull.head_branch, pull.head_commit, pull.commit_count, pull.updated_at, pull.Merged() ? 1 : 0,
           PullNumbersText(pull.reverts), fmt::format("{}", fmt::join(pull.former_heads, " ")), pull.closed_at});
      ++changed;
    }
  });
  return changed;
}

std::vector<PullRequest> ReadStoredPulls(Connection& sql, RepoId repo, int64_t after) {
  std::vector<PullRequest> pulls;
  sql.Run(fmt::format("SELECT {} FROM pulls WHERE repo = $1 AND seq > $2", kPullColumns), {repo, after},
          [&](const SqlRow& row) { pulls.push_back(PullOfRow(row)); });
  return pulls;
}

}  // namespace nightjar
