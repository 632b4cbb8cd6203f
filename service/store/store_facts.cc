#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>

#include "base/error.h"
#include "base/text.h"
#include "store/encoding.h"
#include "store/statements.h"
#include "store/stored_decisions.h"
#include "store/stored_pulls.h"
#include "store/stored_runs.h"

namespace nightjar {
namespace {

// An upload made ready outside the transaction, so that webhooks do not wait for the encoding.
struct EncodedResults {
  struct Part {
    const Run* run;
    std::string digest, name, samples;
    std::string digest_without_machine;  // Only for a run whose file named its machine.
  };

  explicit EncodedResults(const Results& results)
      : series(EncodeSeries(results.series)), list(SeriesListDigest(series)) {
    RunDigester digester;
    const RunDigester::Names names = digester.NamesOf(results.series);
    for (const Run& run : results.runs) {
      if (run.samples.empty()) continue;
      parts.push_back(
          {&run, RunDigester::DigestOf(run, names), RunName(run, results.series), EncodeSamples(run.samples)});
      if (!run.machine_from_file) continue;
      Run without_machine = run;
      without_machine.machine.clear();
      parts.back().digest_without_machine = RunDigester::DigestOf(without_machine, names);
    }
  }

  std::string series, list;
  std::vector<Part> parts;
};

int InsertRuns(Connection& sql, RepoId repo, const EncodedResults& encoded, const std::string& source, Time now) {
  const int64_t seq = NextSeq(sql, repo);
  int added = 0;
  for (const auto& [run, digest, name, samples, without_machine] : encoded.parts) {
    // Release 0.1 read no machine from a file. What it stored is this run, and if that was retracted, so is this.
    if (!without_machine.empty() &&
        sql.One("SELECT 1 FROM runs WHERE repo = $1 AND digest = $2", {repo, without_machine})) {
      continue;
    }
    sql.Run(
        "INSERT INTO runs VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, 0, $12, $13, $14, $15, $16, $17) ON "
        "CONFLICT DO NOTHING "
        "RETURNING 1",
        {repo, digest, seq, run->commit, name, run->id, run->time, run->branch, run->pr, source, now, encoded.list,
         Blob{samples}, run->testbed, run->machine, kSamplesVersion, run->pr_only ? 1 : 0},
        [&](const SqlRow&) { ++added; });
  }
  if (added > 0) {
    // A stored list that differs is damaged, and would spoil these runs too.
    sql.Execute(
        "INSERT INTO series_lists VALUES ($1, $2, $3) ON CONFLICT (digest) DO UPDATE SET series = $2 "
        "WHERE series_lists.series <> $2",
        {encoded.list, Blob{encoded.series}, kSeriesVersion});
  }
  return added;
}

// Runs `change`, which retracts or deletes runs, and notes them for the readers that have them in memory. Returns how
// many.
int Withdraw(Connection& sql, RepoId repo, const std::string& change, const SqlRow& parameters) {
  const std::vector<SqlRow> runs = sql.All(change + " RETURNING digest, series_list", parameters);
  if (runs.empty()) return 0;
  const int64_t seq = NextSeq(sql, repo);
  for (const SqlRow& run : runs) {
    sql.Execute("INSERT INTO withdrawals VALUES ($1, $2, $3, $4)", {repo, seq, run[0], run[1]});
  }
  return static_cast<int>(runs.size());
}

std::vector<Series> SeriesInForce(Connection& sql, RepoId repo) {
  std::vector<Series> known;
  for (auto& list : ReadSeriesLists(sql, repo, 0)) std::ranges::move(list, std::back_inserter(known));
  return known;
}

void ReadWithdrawals(Connection& sql, RepoId repo, int64_t after, NewFacts& facts) {
  std::set<std::string> lists;
  for (const SqlRow& row :
       sql.All("SELECT digest, series_list FROM withdrawals WHERE repo = $1 AND seq > $2", {repo, after})) {
    facts.withdrawn_runs.insert(row[0].Text());
    lists.insert(row[1].Text());
  }
  const auto in_force = [&](const std::string& list) {
    return sql.One("SELECT 1 FROM runs WHERE repo = $1 AND series_list = $2 AND retracted = 0 LIMIT 1", {repo, list})
        .has_value();
  };
  if (!std::ranges::all_of(lists, in_force)) facts.series_in_force = SeriesInForce(sql, repo);
}

FactsCursor CursorOf(Connection& sql, RepoId repo) {
  const auto head = sql.One("SELECT seq, epoch FROM repos WHERE id = $1", {repo});
  if (!head) throw StoreError("the store was rolled back to before it had this repository; restart the service");
  return {head->at(0).Integer(), head->at(1).Integer()};
}

// An acknowledgement in a format 1 store may name a warehouse's series with the "[backend]" still in its scenario.
std::vector<AcceptedChange> WithTodaysKeys(const std::vector<AcceptedChange>& stored) {
  std::vector<AcceptedChange> changes = stored;
  for (const auto& [key, worse_by] : stored) {
    const std::vector<std::string_view> parts = Split(key, '\0');
    if (parts.size() != 3) continue;
    const Series name = WithoutBackendSuffix({std::string(parts[0]), std::string(parts[1])});
    if (name.scenario != parts[0]) changes.push_back({SeriesKey(name.scenario, name.backend, parts[2]), worse_by});
  }
  return changes;
}

void ReadAcknowledgements(Connection& sql, RepoId repo, int64_t after, NewFacts& facts) {
  for (const SqlRow& row :
       sql.All("SELECT pr, who, why, made_at, verdict, series, withdrawn, blob_version FROM acknowledgements "
               "WHERE repo = $1 AND seq > $2",
               {repo, after})) {
    if (row[6].Int() != 0) {
      facts.reopened.emplace_back(row[0].Int());
    } else {
      facts.acknowledgements.push_back({PrNumber(row[0].Int()), row[1].Text(), row[2].Text(), row[3].Integer(),
                                        ParseVerdict(row[4].Text()).value_or(Verdict::kClean),
                                        WithTodaysKeys(DecodeAccepted(row[5].Bytes(), row[7].Integer()))});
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
          Withdraw(sql, repo, "UPDATE runs SET retracted = 1 WHERE repo = $1 AND name = $2 AND source = $3", key);
        }
        Withdraw(sql, repo, "DELETE FROM runs WHERE repo = $1 AND digest = $2", {repo, row[0]});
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
    const std::string named =
        "repo = $1 AND ($3 = '' OR name = $3) AND (commit_id LIKE $2 || '%' OR $2 LIKE commit_id || '%')";
    const SqlRow name = {repo, commit, run};
    if (retracted) {
      changed = Withdraw(sql, repo, "UPDATE runs SET retracted = 1 WHERE retracted = 0 AND " + named, name);
    } else if (sql.One("SELECT 1 FROM runs WHERE retracted = 1 AND " + named, name)) {
      // Under a new number, readers take it in like an upload.
      sql.Run("UPDATE runs SET retracted = 0, seq = $4 WHERE retracted = 1 AND " + named + " RETURNING 1",
              {repo, commit, run, NextSeq(sql, repo)}, [&](const SqlRow&) { ++changed; });
    }
    if (changed == 0) return;
    WriteAudit(sql, repo, retracted ? "retract" : "restore", run.empty() ? commit : commit + " " + run, stamp);
  });
  return changed;
}

std::vector<Run> Store::RetractedSince(RepoId repo, Time time) {
  std::vector<Run> runs;
  database_.Read([&](Connection& sql) {
    for (const SqlRow& row : sql.All("SELECT commit_id, branch, pr, received_at, pr_only FROM runs "
                                     "WHERE repo = $1 AND retracted = 1 AND received_at > $2 ORDER BY received_at DESC",
                                     {repo, time})) {
      runs.push_back({.commit = row[0].Text(),
                      .branch = row[1].Text(),
                      .pr = row[2].Optional<PrNumber>(),
                      .received_at = row[3].Integer(),
                      .pr_only = row[4].Int() != 0});
    }
  });
  return runs;
}

std::vector<Series> Store::KnownSeries(RepoId repo) {
  std::vector<Series> known;
  database_.Read([&](Connection& sql) { known = SeriesInForce(sql, repo); });
  return known;
}

FactsCursor Store::LatestCursor(RepoId repo) {
  FactsCursor cursor;
  database_.Read([&](Connection& sql) { cursor = CursorOf(sql, repo); });
  return cursor;
}

std::optional<NewFacts> Store::FactsSince(RepoId repo, const FactsCursor& cursor) {
  std::optional<NewFacts> facts;
  database_.Read([&](Connection& sql) {
    const FactsCursor now = CursorOf(sql, repo);
    if (now == cursor) return;
    // A number that has gone back means that a backup was restored.
    facts = NewFacts{now, now.epoch != cursor.epoch || now.seq < cursor.seq};
    const int64_t after = facts->from_scratch ? 0 : cursor.seq;
    facts->pulls = ReadStoredPulls(sql, repo, after);
    // A reader that has nothing has nothing to take out.
    if (after > 0) ReadWithdrawals(sql, repo, after, *facts);
    facts->results = ReadRuns(sql, repo, after);
    ReadAcknowledgements(sql, repo, after, *facts);
    ReadDecisions(sql, repo, after, *facts);
  });
  if (facts) {
    const std::lock_guard lock(mutex_);
    last_read_[repo] = facts->cursor;
  }
  return facts;
}

}  // namespace nightjar
