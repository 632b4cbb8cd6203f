#include <fmt/format.h>

#include <map>
#include <set>

#include "base/error.h"
#include "base/text.h"
#include "store/encoding.h"
#include "store/statements.h"
#include "store/stored_runs.h"

namespace nightjar {
namespace {

constexpr std::string_view kPullColumns =
    "number, title, merged_at, merge_commit, base, head_branch, head_commit, commit_count, updated_at";

ForgePull PullOfRow(const SqlRow& row) {
  return {{row[0].Int(), row[1].Text(), row[2].Integer(), row[3].Text(), row[4].Text(), row[5].Text(), row[6].Text(),
           row[7].Optional<int>()},
          row[8].Integer()};
}

ForgePull Combined(ForgePull newer, ForgePull older) {
  if (newer.updated_at < older.updated_at) std::swap(newer, older);
  for (const auto field : {&PullRequest::title, &PullRequest::merge_commit, &PullRequest::base,
                           &PullRequest::head_branch, &PullRequest::head_commit}) {
    if ((newer.*field).empty()) newer.*field = older.*field;
  }
  if (!newer.commit_count) newer.commit_count = older.commit_count;
  return newer;
}

std::optional<ForgePull> StoredPull(Connection& sql, RepoId repo, int number) {
  static const std::string kSelect = fmt::format("SELECT {} FROM pulls WHERE repo = $1 AND number = $2", kPullColumns);
  const auto row = sql.One(kSelect, {repo, number});
  return row ? std::optional(PullOfRow(*row)) : std::nullopt;
}

bool AddsNothing(const ForgePull& pull, const std::optional<ForgePull>& stored) {
  return stored && static_cast<PullRequest>(Combined(pull, *stored)) == static_cast<const PullRequest&>(*stored);
}

// An upload made ready outside the transaction, so that webhooks do not wait for the encoding.
struct EncodedResults {
  struct Part {
    const Run* run;
    std::string digest, name, samples;
  };

  explicit EncodedResults(const Results& results)
      : series(EncodeSeries(results.series)), list(SeriesListDigest(series)) {
    RunDigester digester;
    const RunDigester::Names names = digester.NamesOf(results.series);
    for (const Run& run : results.runs) {
      if (run.samples.empty()) continue;
      parts.push_back(
          {&run, RunDigester::DigestOf(run, names), RunName(run, results.series), EncodeSamples(run.samples)});
    }
  }

  std::string series, list;
  std::vector<Part> parts;
};

int InsertRuns(Connection& sql, RepoId repo, const EncodedResults& encoded, const std::string& source, Time now) {
  const int64_t seq = NextSeq(sql, repo);
  int added = 0;
  for (const auto& [run, digest, name, samples] : encoded.parts) {
    sql.Run(
        "INSERT INTO runs VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, 0, $12, $13) ON CONFLICT DO NOTHING "
        "RETURNING 1",
        {repo, digest, seq, run->commit, name, run->id, run->time, run->branch, run->pr, source, now, encoded.list,
         Blob{samples}},
        [&](const SqlRow&) { ++added; });
  }
  if (added > 0) {
    // A stored list that differs is damaged, and would spoil these runs too.
    sql.Execute(
        "INSERT INTO series_lists VALUES ($1, $2) ON CONFLICT (digest) DO UPDATE SET series = $2 "
        "WHERE series_lists.series <> $2",
        {encoded.list, Blob{encoded.series}});
  }
  return added;
}

void StartEpoch(Connection& sql, RepoId repo) {
  sql.Execute("UPDATE repos SET epoch = epoch + 1 WHERE id = $1", {repo});
}

// An acknowledgement in a format 1 store may name a warehouse's series with the "[backend]" still in its scenario.
std::vector<std::string> WithTodaysKeys(const std::vector<std::string>& stored) {
  std::vector<std::string> keys = stored;
  for (const std::string& key : stored) {
    const std::vector<std::string_view> parts = Split(key, '\0');
    if (parts.size() != 3) continue;
    const Series name = WithoutBackendSuffix({std::string(parts[0]), std::string(parts[1])});
    if (name.scenario != parts[0]) keys.push_back(SeriesKey(name.scenario, name.backend, parts[2]));
  }
  return keys;
}

void ReadAcknowledgements(Connection& sql, RepoId repo, int64_t after, NewFacts& facts) {
  for (const SqlRow& row : sql.All("SELECT pr, who, why, made_at, verdict, series, withdrawn FROM acknowledgements "
                                   "WHERE repo = $1 AND seq > $2",
                                   {repo, after})) {
    if (row[6].Int() != 0) {
      facts.reopened.push_back(row[0].Int());
    } else {
      facts.acknowledgements.push_back({row[0].Int(), row[1].Text(), row[2].Text(), row[3].Integer(),
                                        ParseVerdict(row[4].Text()).value_or(Verdict::kClean),
                                        WithTodaysKeys(DecodeTexts(row[5].Bytes()))});
    }
  }
}

}  // namespace

void Store::WriteFacts(RepoId repo, const Database::Work& work) {
  database_.Write([&](Connection& sql) {
    std::unique_lock lock(mutex_);
    const FactsCursor read = last_read_[repo];
    lock.unlock();
    // Readers know a store that was rolled back by its lower number, which this write could raise again before they
    // look.
    sql.Execute("UPDATE repos SET epoch = $2 WHERE id = $1 AND seq < $3", {repo, read.epoch + 1, read.seq});
    work(sql);
  });
}

int Store::AddPulls(RepoId repo, const std::vector<ForgePull>& pulls) {
  int changed = 0;
  if (pulls.empty()) return changed;
  WriteFacts(repo, [&](Connection& sql) {
    for (const ForgePull& seen : pulls) {
      // Polls mostly see what is known, and then nothing is written.
      if (AddsNothing(seen, StoredPull(sql, repo, seen.number))) continue;
      const int64_t seq = NextSeq(sql, repo);
      // Read again under the lock: another replica may have been first.
      const ForgePull pull = Combined(seen, StoredPull(sql, repo, seen.number).value_or(seen));
      sql.Execute("DELETE FROM pulls WHERE repo = $1 AND number = $2", {repo, pull.number});
      sql.Execute("INSERT INTO pulls VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11)",
                  {repo, pull.number, seq, pull.title, pull.merged_at, pull.merge_commit, pull.base, pull.head_branch,
                   pull.head_commit, pull.commit_count, pull.updated_at});
      ++changed;
    }
  });
  return changed;
}

int Store::AddResults(RepoId repo, const Results& results, Time now, const std::optional<SeriesCheck>& check) {
  const EncodedResults encoded(results);
  int added = 0;
  WriteFacts(repo, [&](Connection& sql) {
    added = InsertRuns(sql, repo, encoded, "", now);
    if (!check) return;
    for (const auto& list : ReadSeriesLists(sql, repo, check->seq, encoded.list)) check->fits(list);
  });
  return added;
}

int Store::ReplaceRuns(RepoId repo, const std::string& source, const Results& results, const std::string& state_key,
                       const std::string& state_value, Time now) {
  const EncodedResults encoded(results);
  std::map<std::string, std::set<std::string>> digests_by_name;
  for (const auto& part : encoded.parts) digests_by_name[part.name].insert(part.digest);
  int added = 0;
  WriteFacts(repo, [&](Connection& sql) {
    if (!encoded.parts.empty()) added = InsertRuns(sql, repo, encoded, source, now);
    for (const auto& [name, digests] : digests_by_name) {
      const SqlRow key = {repo, name, source};
      for (const SqlRow& row :
           sql.All("SELECT digest, retracted FROM runs WHERE repo = $1 AND name = $2 AND source = $3", key)) {
        if (digests.contains(row[0].Text())) continue;
        if (row[1].Int() != 0) {
          sql.Execute("UPDATE runs SET retracted = 1 WHERE repo = $1 AND name = $2 AND source = $3", key);
        }
        sql.Execute("DELETE FROM runs WHERE repo = $1 AND digest = $2", {repo, row[0]});
        StartEpoch(sql, repo);
      }
    }
    WriteState(sql, repo, state_key, state_value);
  });
  return added;
}

int Store::SetRetracted(RepoId repo, const std::string& commit, const std::string& run, bool retracted,
                        const AuditStamp& stamp) {
  int changed = 0;
  WriteFacts(repo, [&](Connection& sql) {
    std::string longest = commit;
    for (const SqlRow& row :
         sql.All("SELECT DISTINCT commit_id FROM runs WHERE repo = $1 AND commit_id LIKE $2 || '%'", {repo, commit})) {
      const std::string found = row[0].Text();
      if (found.starts_with(longest)) longest = found;
      if (!longest.starts_with(found)) {
        throw InputError(fmt::format("commit: {} is ambiguous; give more digits", commit));
      }
    }
    sql.Run(
        "UPDATE runs SET retracted = $2 WHERE repo = $1 AND retracted <> $2 AND ($4 = '' OR name = $4) "
        "AND (commit_id LIKE $3 || '%' OR $3 LIKE commit_id || '%') RETURNING 1",
        {repo, retracted ? 1 : 0, commit, run}, [&](const SqlRow&) { ++changed; });
    if (changed == 0) return;
    StartEpoch(sql, repo);
    WriteAudit(sql, repo, retracted ? "retract" : "restore", run.empty() ? commit : commit + " " + run, stamp);
  });
  return changed;
}

std::vector<Run> Store::RetractedSince(RepoId repo, Time time) {
  std::vector<Run> runs;
  database_.Read([&](Connection& sql) {
    for (const SqlRow& row : sql.All("SELECT commit_id, branch, pr, received_at FROM runs "
                                     "WHERE repo = $1 AND retracted = 1 AND received_at > $2 ORDER BY received_at DESC",
                                     {repo, time})) {
      runs.push_back({.commit = row[0].Text(),
                      .branch = row[1].Text(),
                      .pr = row[2].Optional<int>(),
                      .received_at = row[3].Integer()});
    }
  });
  return runs;
}

std::vector<Series> Store::KnownSeries(RepoId repo) {
  std::vector<Series> known;
  database_.Read([&](Connection& sql) {
    for (const auto& list : ReadSeriesLists(sql, repo, 0)) known.insert(known.end(), list.begin(), list.end());
  });
  return known;
}

std::optional<NewFacts> Store::FactsSince(RepoId repo, const FactsCursor& cursor) {
  std::optional<NewFacts> facts;
  database_.Read([&](Connection& sql) {
    const auto head = sql.One("SELECT seq, epoch FROM repos WHERE id = $1", {repo});
    if (!head) throw StoreError("the store was rolled back to before it had this repository; restart the service");
    const FactsCursor now{head->at(0).Integer(), head->at(1).Integer()};
    if (now == cursor) return;
    // A number that has gone back means that a backup was restored.
    facts = NewFacts{now, now.epoch != cursor.epoch || now.seq < cursor.seq};
    const int64_t after = facts->from_scratch ? 0 : cursor.seq;
    sql.Run(fmt::format("SELECT {} FROM pulls WHERE repo = $1 AND seq > $2", kPullColumns), {repo, after},
            [&](const SqlRow& row) { facts->pulls.push_back(PullOfRow(row)); });
    facts->results = ReadRuns(sql, repo, after);
    ReadAcknowledgements(sql, repo, after, *facts);
  });
  if (facts) {
    const std::lock_guard lock(mutex_);
    last_read_[repo] = facts->cursor;
  }
  return facts;
}

}  // namespace nightjar
