#include "store/stored_runs.h"

#include <fmt/format.h>

#include <algorithm>
#include <functional>
#include <map>
#include <set>
#include <utility>

#include "base/text.h"
#include "store/encoding.h"
#include "store/schema.h"

namespace nightjar {
namespace {

// A list's digest, and the source of the runs that use it.
using ListKey = std::pair<std::string, std::string>;

// What to select for the columns that came after format 1. A store is also checked before it is migrated.
struct LaterColumns {
  std::string_view of_list = "blob_version";
  std::string_view of_run = "blob_version, testbed, machine, pr_only, untrusted";
};
constexpr LaterColumns kInFormat1 = {"CAST(1 AS BIGINT)",
                                     "CAST(1 AS BIGINT), CAST('' AS TEXT), CAST('' AS TEXT), CAST(1 AS BIGINT), "
                                     "CAST(0 AS BIGINT)"};
constexpr LaterColumns kInFormat2 = {.of_run = "blob_version, testbed, machine, CAST(1 AS BIGINT), CAST(0 AS BIGINT)"};

// Lists that fail their digest are left out, so that the runs which need one can be named.
std::map<ListKey, std::vector<Series>> IntactLists(Connection& sql, RepoId repo, int64_t after,
                                                   const LaterColumns& later) {
  std::map<ListKey, std::vector<Series>> lists;
  sql.Run(fmt::format(
              "SELECT digest, source, series, {} FROM series_lists JOIN (SELECT DISTINCT series_list, source FROM runs "
              "WHERE repo = $1 AND seq > $2 AND retracted = 0) AS used ON digest = series_list",
              later.of_list),
          {repo, after}, [&](const SqlRow& row) {
            if (SeriesListDigest(row[2].Bytes()) != row[0].Text()) return;
            lists[{row[0].Text(), row[1].Text()}] = DecodeSeries(row[2].Bytes(), row[3].Integer());
          });
  return lists;
}

// Format 1 stores may hold a warehouse's scenarios with their "[backend]". Uploads were always split.
std::vector<Series> UnderTodaysNames(std::vector<Series> list, const std::string& source) {
  if (source.empty()) return list;
  for (Series& series : list) series = WithoutBackendSuffix(std::move(series));
  return list;
}

[[noreturn]] void FailOnRun(const Run& run, const std::string& name) {
  throw StoreError(
      fmt::format("the stored run {} of commit {} does not match its digest; restore a backup, or retract it",
                  Quoted(name), Quoted(run.commit)));
}

using RunVisitor = std::function<void(const ListKey&, const std::vector<Series>&, Run)>;

void ForEachRun(Connection& sql, RepoId repo, int64_t after, const RunVisitor& visit, const LaterColumns& later = {}) {
  const auto lists = IntactLists(sql, repo, after, later);
  RunDigester digester;
  std::map<ListKey, RunDigester::Names> names;
  for (const auto& [key, series] : lists) names[key] = digester.NamesOf(series);
  sql.Run(
      fmt::format(
          "SELECT series_list, source, digest, name, commit_id, run_time, run_id, branch, pr, samples, received_at, {} "
          "FROM runs WHERE repo = $1 AND seq > $2 AND retracted = 0 ORDER BY seq",
          later.of_run),
      {repo, after}, [&](const SqlRow& row) {
        Run run{.commit = row[4].Text(),
                .time = row[5].Optional<Time>(),
                .id = row[6].Text(),
                .branch = row[7].Text(),
                .pr = row[8].Optional<PrNumber>(),
                .received_at = row[10].Integer(),
                .testbed = row[12].Text(),
                .machine = row[13].Text(),
                .digest = row[2].Text(),
                .pr_only = row[14].Int() != 0,
                .untrusted = row[15].Int() != 0};
        const auto list = lists.find({row[0].Text(), row[1].Text()});
        if (list == lists.end()) FailOnRun(run, row[3].Text());
        try {
          run.samples = DecodeSamples(row[9].Bytes(), row[11].Integer(), list->second.size());
        } catch (const StoreError&) {
          // An encoding from a later release is no damage.
          if (row[11].Integer() > kSamplesVersion) throw;
          FailOnRun(run, row[3].Text());
        }
        if (RunDigester::DigestOf(run, names.at(list->first)) != run.digest) FailOnRun(run, row[3].Text());
        visit(list->first, list->second, std::move(run));
      });
}

}  // namespace

std::vector<std::vector<Series>> ReadNightlySeries(Connection& sql, RepoId repo,
                                                   const std::vector<std::string>& tracked, int64_t after,
                                                   const std::string& except) {
  std::set<ListKey> keys;
  sql.Run(
      "SELECT DISTINCT series_list, source, branch, pr_only FROM runs "
      "WHERE repo = $1 AND seq > $2 AND retracted = 0 AND pr IS NULL AND untrusted = 0 AND series_list <> $3",
      {repo, after, except}, [&](const SqlRow& row) {
        const Run run{.branch = row[2].Text(), .pr_only = row[3].Int() != 0};
        if (NightlyBranchOf(run, tracked)) keys.emplace(row[0].Text(), row[1].Text());
      });
  std::vector<std::vector<Series>> lists;
  for (const auto& [digest, source] : keys) {
    const auto row = sql.One("SELECT series, blob_version FROM series_lists WHERE digest = $1", {digest});
    if (!row || SeriesListDigest(row->at(0).Bytes()) != digest) continue;
    lists.push_back(UnderTodaysNames(DecodeSeries(row->at(0).Bytes(), row->at(1).Integer()), source));
  }
  return lists;
}

std::optional<Run> Store::FindNightlyWith(RepoId repo, const std::vector<std::string>& tracked,
                                          const SeriesTest& test) {
  std::optional<Run> found;
  std::map<ListKey, std::vector<bool>> passing;
  const auto visit = [&](const ListKey& key, const std::vector<Series>& series, Run run) {
    if (found || !NightlyBranchOf(run, tracked)) return;
    std::vector<bool>& passes = passing[key];
    if (passes.empty()) {
      for (const Series& one : UnderTodaysNames(series, key.second)) passes.push_back(test(one));
    }
    if (std::ranges::none_of(run.samples, [&](const Sample& sample) -> bool { return passes[sample.series]; })) return;
    run.id = RunName(run, series);
    found = std::move(run);
  };
  database_.Read([&](Connection& sql) { ForEachRun(sql, repo, 0, visit); });
  return found;
}

std::vector<Results> ReadRuns(Connection& sql, RepoId repo, int64_t after) {
  std::map<ListKey, Results> by_list;
  ForEachRun(sql, repo, after, [&](const ListKey& key, const std::vector<Series>& series, Run run) {
    Results& results = by_list[key];
    if (results.runs.empty()) results.series = UnderTodaysNames(series, key.second);
    results.runs.push_back(std::move(run));
  });
  std::vector<Results> all;
  all.reserve(by_list.size());
  for (auto& entry : by_list) all.push_back(std::move(entry.second));
  return all;
}

int64_t CheckStore(Connection& sql) {
  if (const std::string damage = sql.Damage(); !damage.empty()) throw StoreError(damage);
  int64_t runs = 0;
  if (!sql.HasTable("runs")) return runs;
  const int format = SchemaVersion(sql);
  const LaterColumns later = format == 1 ? kInFormat1 : format == 2 ? kInFormat2 : LaterColumns();
  for (const SqlRow& repo : sql.All("SELECT id FROM repos")) {
    ForEachRun(
        sql, repo[0].Integer(), 0, [&](const ListKey&, const std::vector<Series>&, const Run&) { ++runs; }, later);
  }
  return runs;
}

}  // namespace nightjar
