// Finds stored runs, and takes them out.

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <set>

#include "base/error.h"
#include "store/encoding.h"
#include "store/statements.h"

namespace nightjar {
namespace {

// A condition on `runs`, and its parameters. It names only what the filter sets, so that an index can serve it.
struct RunCondition {
  RunCondition(RepoId repo, const RunFilter& filter) : parameters{repo} {
    if (!filter.commit.empty()) Add("(commit_id LIKE {0} || '%' OR {0} LIKE commit_id || '%')", filter.commit);
    if (!filter.name.empty()) Add("name = {}", filter.name);
    if (!filter.digest.empty()) Add("digest = {}", filter.digest);
    if (filter.untrusted) Add("untrusted = {}", *filter.untrusted ? 1 : 0);
    if (filter.pr && filter.branch_of_pr.empty()) Add("pr = {}", *filter.pr);
    if (filter.pr && !filter.branch_of_pr.empty()) {
      const std::string number = Bind(*filter.pr);
      const std::string heads = Bind(fmt::format(" {}", fmt::join(filter.heads_of_pr, " ")));
      const std::string at_head = heads + " LIKE '% ' || commit_id || '%'";
      Add("(pr = " + number + " OR (pr IS NULL AND branch = {} AND (untrusted = 0 OR " + at_head + ")))",
          filter.branch_of_pr);
    }
  }

  std::string Bind(SqlValue value) {
    parameters.push_back(std::move(value));
    return fmt::format("${}", parameters.size());
  }
  void Add(const std::string& pattern, SqlValue value) {
    text += " AND " + fmt::format(fmt::runtime(pattern), Bind(std::move(value)));
  }

  std::string text = "repo = $1";
  SqlRow parameters;
};

// Untrusted runs may name any commit, and must not be able to keep another run from being retracted.
void RefuseAmbiguousPrefix(Connection& sql, RepoId repo, const std::string& commit) {
  std::string longest = commit;
  for (const SqlRow& row :
       sql.All("SELECT DISTINCT commit_id FROM runs WHERE repo = $1 AND untrusted = 0 AND commit_id LIKE $2 || '%'",
               {repo, commit})) {
    const std::string found = row[0].Text();
    if (found.starts_with(longest)) longest = found;
    if (!longest.starts_with(found)) throw InputError(fmt::format("commit: {} is ambiguous; give more digits", commit));
  }
}

std::string AuditSubjectOf(const RunFilter& filter) {
  std::string subject;
  const auto add = [&](const std::string& word) { subject += subject.empty() || word.empty() ? word : " " + word; };
  add(filter.commit);
  add(filter.name);
  if (filter.pr) add(fmt::format("PR {}", *filter.pr));
  if (filter.untrusted) add(*filter.untrusted ? "untrusted" : "trusted");
  if (!filter.digest.empty()) add("id " + filter.digest);
  return subject;
}

void DeleteIfUnused(Connection& sql, const std::string& list) {
  // Repositories share lists. This waits for any that is storing a run with it, so that the next statement sees that.
  sql.Execute("UPDATE series_lists SET blob_version = blob_version WHERE digest = $1", {list});
  sql.Execute("DELETE FROM series_lists WHERE digest = $1 AND NOT EXISTS (SELECT 1 FROM runs WHERE series_list = $1)",
              {list});
}

}  // namespace

RunPage Store::ListRuns(RepoId repo, const RunFilter& filter, int64_t skip, int64_t most) {
  RunPage page;
  database_.Read([&](Connection& sql) {
    RunCondition where(repo, filter);
    page.total = sql.All("SELECT COUNT(*) FROM runs WHERE " + where.text, where.parameters).at(0).at(0).Integer();
    const std::string limit = where.Bind(most);
    const std::string offset = where.Bind(skip);
    sql.Run(fmt::format("SELECT commit_id, run_time, name, branch, pr, received_at, testbed, machine, digest, pr_only, "
                        "untrusted, CAST(LENGTH(samples) AS BIGINT), retracted FROM runs WHERE {} "
                        "ORDER BY seq DESC, digest LIMIT {} OFFSET {}",
                        where.text, limit, offset),
            where.parameters, [&](const SqlRow& row) {
              const Run run{.commit = row[0].Text(),
                            .time = row[1].Optional<Time>(),
                            .id = row[2].Text(),
                            .branch = row[3].Text(),
                            .pr = row[4].Optional<PrNumber>(),
                            .received_at = row[5].Integer(),
                            .testbed = row[6].Text(),
                            .machine = row[7].Text(),
                            .digest = row[8].Text(),
                            .pr_only = row[9].Int() != 0,
                            .untrusted = row[10].Int() != 0};
              page.runs.push_back({run, static_cast<size_t>(row[11].Integer()) / kSampleBytes, row[12].Int() != 0});
            });
  });
  return page;
}

int Store::SetRetracted(RepoId repo, const RunFilter& filter, bool retracted, const AuditStamp& stamp) {
  int changed = 0;
  WriteFacts(repo, [&](Connection& sql) {
    if (!filter.commit.empty()) RefuseAmbiguousPrefix(sql, repo, filter.commit);
    RunCondition where(repo, filter);
    if (retracted) {
      changed =
          Withdraw(sql, repo, "UPDATE runs SET retracted = 1 WHERE retracted = 0 AND " + where.text, where.parameters);
    } else if (sql.One("SELECT 1 FROM runs WHERE retracted = 1 AND " + where.text, where.parameters)) {
      // Under a new number, readers take it in like an upload.
      const std::string seq = where.Bind(NextSeq(sql, repo));
      sql.Run(fmt::format("UPDATE runs SET retracted = 0, seq = {} WHERE retracted = 1 AND {} RETURNING 1", seq,
                          where.text),
              where.parameters, [&](const SqlRow&) { ++changed; });
    }
    if (changed > 0) WriteAudit(sql, repo, retracted ? "retract" : "restore", AuditSubjectOf(filter), stamp);
  });
  return changed;
}

int Store::DeleteRuns(RepoId repo, std::span<const std::string> digests, const AuditStamp& stamp) {
  int deleted = 0;
  if (digests.empty()) return deleted;
  WriteFacts(repo, [&](Connection& sql) {
    LockRepo(sql, repo);
    std::set<std::string> lists;
    for (const std::string& digest : digests) {
      const std::string in_force = " FROM runs WHERE repo = $1 AND digest = $2 AND retracted = 0";
      if (const auto run = sql.One("SELECT series_list" + in_force, {repo, digest})) lists.insert(run->at(0).Text());
      deleted += Withdraw(sql, repo, "DELETE" + in_force, {repo, digest});
    }
    for (const std::string& list : lists) DeleteIfUnused(sql, list);
    if (deleted > 0) WriteAudit(sql, repo, "expire", fmt::format("PR runs: {}", deleted), stamp);
  });
  return deleted;
}

}  // namespace nightjar
