#include <algorithm>
#include <map>
#include <set>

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
    // What the same run may be stored under already: as a trusted one, or by release 0.1, which read no machine.
    std::vector<std::string> other_digests;
  };

  explicit EncodedResults(const Results& results)
      : series(EncodeSeries(results.series)), list(SeriesListDigest(series)) {
    RunDigester digester;
    const RunDigester::Names names = digester.NamesOf(results.series);
    for (const Run& run : results.runs) {
      if (run.samples.empty()) continue;
      parts.push_back(
          {&run, RunDigester::DigestOf(run, names), RunName(run, results.series), EncodeSamples(run.samples)});
      if (!run.machine_from_file && !run.untrusted) continue;
      Run earlier = run;
      earlier.untrusted = false;
      if (run.untrusted) parts.back().other_digests.push_back(RunDigester::DigestOf(earlier, names));
      earlier.machine.clear();
      if (run.machine_from_file) parts.back().other_digests.push_back(RunDigester::DigestOf(earlier, names));
    }
  }

  std::string series, list;
  std::vector<Part> parts;
};

int InsertRuns(Connection& sql, RepoId repo, const EncodedResults& encoded, const std::string& source, Time now) {
  const int64_t seq = NextSeq(sql, repo);
  int added = 0;
  const auto is_stored = [&](const std::string& digest) {
    return sql.One("SELECT 1 FROM runs WHERE repo = $1 AND digest = $2", {repo, digest}).has_value();
  };
  for (const auto& [run, digest, name, samples, other_digests] : encoded.parts) {
    // If one of those was retracted, so is this.
    if (std::ranges::any_of(other_digests, is_stored)) continue;
    sql.Run(
        "INSERT INTO runs VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, 0, $12, $13, $14, $15, $16, $17, $18) "
        "ON CONFLICT DO NOTHING RETURNING 1",
        {repo, digest, seq, run->commit, name, run->id, run->time, run->branch, run->pr, source, now, encoded.list,
         Blob{samples}, run->testbed, run->machine, kSamplesVersion, run->pr_only ? 1 : 0, run->untrusted ? 1 : 0},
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

std::vector<Series> SeriesInForce(Connection& sql, RepoId repo, const std::vector<std::string>& tracked) {
  std::vector<Series> known;
  for (auto& list : ReadNightlySeries(sql, repo, tracked, 0)) std::ranges::move(list, std::back_inserter(known));
  return known;
}

void ReadWithdrawals(Connection& sql, RepoId repo, const std::vector<std::string>& tracked, int64_t after,
                     NewFacts& facts) {
  std::set<std::string> lists;
  for (const SqlRow& row :
       sql.All("SELECT digest, series_list FROM withdrawals WHERE repo = $1 AND seq > $2", {repo, after})) {
    facts.withdrawn_runs.insert(row[0].Text());
    lists.insert(row[1].Text());
  }
  const auto in_force = [&](const std::string& list) {
    const auto is_nightly = [&](const SqlRow& row) {
      return NightlyBranchOf({.branch = row[0].Text(), .pr_only = row[1].Int() != 0}, tracked).has_value();
    };
    return std::ranges::any_of(sql.All("SELECT DISTINCT branch, pr_only FROM runs "
                                       "WHERE repo = $1 AND series_list = $2 AND retracted = 0 AND pr IS NULL",
                                       {repo, list}),
                               is_nightly);
  };
  if (!std::ranges::all_of(lists, in_force)) facts.series_in_force = SeriesInForce(sql, repo, tracked);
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

int Store::AddResults(RepoId repo, const Results& results, Time now, const std::optional<SeriesCheck>& check,
                      const Results& pr_runs) {
  const EncodedResults encoded(results);
  const EncodedResults encoded_pr_runs(pr_runs);
  int added = 0;
  WriteFacts(repo, [&](Connection& sql) {
    added = InsertRuns(sql, repo, encoded, "", now);
    if (!pr_runs.runs.empty()) added += InsertRuns(sql, repo, encoded_pr_runs, "", now);
    if (!check) return;
    for (const auto& list : ReadNightlySeries(sql, repo, check->tracked, check->seq, encoded.list)) check->fits(list);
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

std::vector<Series> Store::KnownSeries(RepoId repo, const std::vector<std::string>& tracked) {
  std::vector<Series> known;
  database_.Read([&](Connection& sql) { known = SeriesInForce(sql, repo, tracked); });
  return known;
}

FactsCursor Store::LatestCursor(RepoId repo) {
  FactsCursor cursor;
  database_.Read([&](Connection& sql) { cursor = CursorOf(sql, repo); });
  return cursor;
}

std::optional<NewFacts> Store::FactsSince(RepoId repo, const FactsCursor& cursor,
                                          const std::vector<std::string>& tracked) {
  std::optional<NewFacts> facts;
  database_.Read([&](Connection& sql) {
    const FactsCursor now = CursorOf(sql, repo);
    if (now == cursor) return;
    // A number that has gone back means that a backup was restored.
    facts = NewFacts{now, now.epoch != cursor.epoch || now.seq < cursor.seq};
    const int64_t after = facts->from_scratch ? 0 : cursor.seq;
    facts->pulls = ReadStoredPulls(sql, repo, after);
    // A reader that has nothing has nothing to take out.
    if (after > 0) ReadWithdrawals(sql, repo, tracked, after, *facts);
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
