#include "store/archive.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <array>
#include <boost/algorithm/hex.hpp>
#include <charconv>
#include <cmath>
#include <iterator>
#include <nlohmann/json.hpp>

#include "base/error.h"
#include "base/json_writer.h"
#include "base/text.h"
#include "store/encoding.h"
#include "store/statements.h"

namespace nightjar {
namespace {

// Every file starts with a line of JSON that holds this number. A change of layout takes the next, and the reader goes
// on reading the old.
constexpr int kArchiveFormat = 1;
constexpr size_t kDigestDigitsInPath = 16;
// So that a job pushes the latest PRs again, and not all that there ever were.
constexpr int64_t kPullsPerFile = 200;

struct ArchivedTable {
  std::string_view name;
  std::string_view columns;  // All but `repo`. A `seq` comes first.
  std::string_view order;
  bool by_pr = false;  // Then its second column is a PR's number, and it is split by that.
};

constexpr std::array<ArchivedTable, 7> kArchivedTables = {{
    {"pulls",
     "seq, number, title, merged_at, merge_commit, base, head_branch, head_commit, commit_count, updated_at, merged, "
     "reverts, former_heads, closed_at",
     "number", true},
    {"acknowledgements", "seq, pr, who, why, made_at, verdict, series, withdrawn, blob_version", "pr"},
    {"decisions",
     "seq, kind, subject, who, why, made_at, pr, pre_commit, post_commit, series, blob_version, since_time, "
     "until_time, withdrawn",
     "seq"},
    {"audit", "seq, made_at, action, subject, who, why", "seq"},
    {"commands", "id, pr, who, line, done, on_issue, deed, regressions, series, reply, answered_at", "id"},
    {"posts",
     "kind, pr, branch, commit_id, serial, remote_id, content, fingerprint, settings_hash, announced, unsure, "
     "posted_at, evidence_hash",
     "kind, pr, branch, commit_id, serial", true},
    {"state", "name, value", "name"},
}};

// The columns of `runs` that a run's first line holds, under these names.
constexpr std::array<std::string_view, 14> kRunFields = {
    "digest", "commit_id",   "name",        "run_id",  "run_time", "branch",  "pr",
    "source", "received_at", "series_list", "testbed", "machine",  "pr_only", "untrusted"};

std::string StatePath(const ArchivedTable& table) { return fmt::format("state/{}.jsonl", table.name); }
std::string StateFolder(const ArchivedTable& table) { return fmt::format("state/{}/", table.name); }
std::string PathOfRow(const ArchivedTable& table, const SqlRow& row) {
  if (!table.by_pr) return StatePath(table);
  return fmt::format("{}{}.jsonl", StateFolder(table), row[1].Integer() / kPullsPerFile * kPullsPerFile);
}
std::string SeriesPath(std::string_view digest) { return fmt::format("series/{}.jsonl", digest); }

// By month and day of arrival, so that no folder grows for ever and a listing is in order.
std::string RunPath(Time received_at, std::string_view commit, std::string_view digest) {
  const std::string date = FormatDate(received_at);
  return fmt::format("runs/{}/{}-{}-{}.txt", date.substr(0, date.rfind('-')), date, ShortCommit(commit),
                     digest.substr(0, kDigestDigitsInPath));
}

void WriteCell(JsonWriter& json, const SqlValue& cell) {
  if (const auto* number = cell.If<int64_t>()) {
    json.Value(*number);
  } else if (const auto* text = cell.If<std::string>()) {
    json.Value(*text);
  } else if (const auto* blob = cell.If<Blob>()) {
    json.BeginObject().Field("hex", boost::algorithm::hex_lower(blob->bytes)).EndObject();
  } else {
    json.Null();
  }
}

SqlValue CellOf(const nlohmann::json& cell) {
  if (cell.is_null()) return {};
  if (cell.is_string()) return cell.get<std::string>();
  if (cell.is_object()) return Blob{boost::algorithm::unhex(cell.at("hex").get<std::string>())};
  return cell.get<int64_t>();
}

std::string HeadLine(std::string_view columns) {
  std::string text;
  JsonWriter(text).BeginObject().Field("format", kArchiveFormat).Field("columns", columns).EndObject();
  return text + '\n';
}

void AppendRow(const SqlRow& row, std::string& text) {
  JsonWriter json(text);
  json.BeginArray();
  for (const SqlValue& cell : row) WriteCell(json, cell);
  json.EndArray();
  text += '\n';
}

std::string SeriesFile(const std::vector<Series>& all) {
  std::string text = HeadLine("scenario, backend, metric, unit, direction");
  for (const Series& one : all) {
    AppendRow({one.scenario, one.backend, one.metric, one.unit, DirectionName(one.direction)}, text);
  }
  return text;
}

// After its first line, each has the index of a series in its list, a tab, and a value.
std::string RunFile(const SqlRow& fields, const std::vector<Sample>& samples) {
  std::string text;
  JsonWriter json(text);
  json.BeginObject().Field("format", kArchiveFormat);
  for (size_t i = 0; i < kRunFields.size(); ++i) WriteCell(json.Key(kRunFields[i]), fields[i]);
  json.EndObject();
  text += '\n';
  for (const Sample& sample : samples) {
    fmt::format_to(std::back_inserter(text), "{}\t{}\n", sample.series, sample.value);
  }
  return text;
}

// Reads one file, and takes its first line off.
class ArchiveReader {
 public:
  explicit ArchiveReader(std::string text) : text_(std::move(text)), rest_(text_), head_(NextJson()) {
    if (head_.at("format") > kArchiveFormat) throw InputError("a later release wrote it; run that one");
  }

  const nlohmann::json& head() const { return head_; }
  bool Done() const { return rest_.empty(); }
  nlohmann::json NextJson() { return nlohmann::json::parse(NextLine()); }

  Sample NextSample() {
    const std::string_view line = NextLine();
    Sample sample;
    const char* tab = std::from_chars(line.begin(), line.end(), sample.series).ptr;
    const bool whole = tab != line.end() && std::from_chars(tab + 1, line.end(), sample.value).ptr == line.end();
    if (!whole || !std::isfinite(sample.value)) throw InputError(fmt::format("{} is no sample", Quoted(line)));
    return sample;
  }

 private:
  std::string_view NextLine() {
    const std::string_view line = rest_.substr(0, rest_.find('\n'));
    rest_.remove_prefix(std::min(rest_.size(), line.size() + 1));
    return line;
  }

  const std::string text_;
  std::string_view rest_;
  const nlohmann::json head_;
};

class ArchiveImport {
 public:
  ArchiveImport(Connection& sql, RepoId repo) : sql_(sql), repo_(repo), seq_before_(NextSeq(sql, repo) - 1) {}

  void Add(const std::string& path, const std::function<std::string()>& read) {
    if (path.starts_with("runs/")) return AddRun(ArchiveReader(read()));
    if (path.starts_with("series/")) return AddSeries(ArchiveReader(read()));
    for (const ArchivedTable& table : kArchivedTables) {
      if (table.by_pr ? path.starts_with(StateFolder(table)) : path == StatePath(table)) {
        AddRows(table, ArchiveReader(read()));
      }
    }
  }

  int Finish() {
    sql_.Execute("UPDATE repos SET seq = $2 WHERE id = $1", {repo_, last_seq_});
    return new_runs_;
  }

 private:
  static std::string InsertInto(std::string_view table, std::string_view columns, size_t cells) {
    std::string insert = fmt::format("INSERT INTO {} (repo, {}) VALUES ($1", table, columns);
    for (size_t i = 2; i <= cells; ++i) insert += fmt::format(", ${}", i);
    return insert + ") ON CONFLICT DO NOTHING";
  }

  void AddSeries(ArchiveReader&& file) {
    std::vector<Series> all;
    while (!file.Done()) {
      const nlohmann::json row = file.NextJson();
      Series& one = all.emplace_back(Series{row.at(0), row.at(1), row.at(2), row.at(3)});
      if (!row.at(4).is_null()) one.direction = row.at(4) == "higher" ? Direction::kHigher : Direction::kLower;
    }
    const std::string encoded = EncodeSeries(all);
    sql_.Execute("INSERT INTO series_lists VALUES ($1, $2, $3) ON CONFLICT DO NOTHING",
                 {SeriesListDigest(encoded), Blob{encoded}, kSeriesVersion});
  }

  // Whoever reads the store holds the run against its digest.
  void AddRun(ArchiveReader&& file) {
    std::vector<Sample> samples;
    while (!file.Done()) samples.push_back(file.NextSample());
    SqlRow cells = {repo_, seq_before_ + 1, 0, Blob{EncodeSamples(samples)}, kSamplesVersion};
    for (const std::string_view field : kRunFields) cells.push_back(CellOf(file.head().at(std::string(field))));
    static const std::string kInsert =
        InsertInto("runs", fmt::format("seq, retracted, samples, blob_version, {}", fmt::join(kRunFields, ", ")),
                   cells.size()) +
        " RETURNING 1";
    new_runs_ += sql_.One(kInsert, cells) ? 1 : 0;
  }

  void AddRows(const ArchivedTable& table, ArchiveReader&& file) {
    const size_t width = Split(table.columns, ',').size();
    const std::string insert = InsertInto(table.name, table.columns, width + 1);
    const bool ordered = table.columns.starts_with("seq,");
    while (!file.Done()) {
      const nlohmann::json row = file.NextJson();
      SqlRow cells = {repo_};
      for (size_t i = 0; i < width; ++i) cells.push_back(CellOf(row.at(i)));
      if (ordered) {
        cells[1] = seq_before_ + row.at(0).get<int64_t>();
        last_seq_ = std::max(last_seq_, cells[1].Integer());
      }
      if (table.name != "audit" || !IsAudited(cells)) sql_.Execute(insert, cells);
    }
  }

  // The log's key is its order, so a second import would not be seen to repeat an entry.
  bool IsAudited(SqlRow entry) {
    entry[1] = seq_before_;
    return seq_before_ > 0 && sql_.One(
                                  "SELECT 1 FROM audit WHERE repo = $1 AND seq <= $2 AND made_at = $3 AND action = $4 "
                                  "AND subject = $5 AND who = $6 AND why = $7",
                                  entry);
  }

  Connection& sql_;
  const RepoId repo_;
  const int64_t seq_before_;
  int64_t last_seq_ = seq_before_ + 1;
  int new_runs_ = 0;
};

}  // namespace

int ImportArchive(Store& store, RepoId repo, const ArchiveFiles& files) {
  int new_runs = 0;
  store.database().Write([&](Connection& sql) {
    ArchiveImport import(sql, repo);
    for (const auto& [path, read] : files) {
      try {
        import.Add(path, read);
      } catch (const InputError& error) {
        throw InputError(fmt::format("{}: {}", path, error.what()));
      } catch (const nlohmann::json::exception&) {
        throw InputError(fmt::format("{}: it is not as Nightjar wrote it", path));
      } catch (const boost::algorithm::hex_decode_error&) {
        throw InputError(fmt::format("{}: it is not as Nightjar wrote it", path));
      }
    }
    new_runs = import.Finish();
  });
  return new_runs;
}

ArchiveChanges ExportRuns(Store& store, RepoId repo, const std::set<std::string>& present) {
  ArchiveChanges changes;
  for (const std::string& path : present) {
    if (path.starts_with("runs/")) changes.deleted.insert(path);
  }
  store.database().Read([&](Connection& sql) {
    std::map<std::string, std::vector<Series>> lists;
    for (const SqlRow& run :
         sql.All("SELECT received_at, commit_id, digest, series_list FROM runs WHERE repo = $1 AND retracted = 0",
                 {repo})) {
      const std::string path = RunPath(run[0].Integer(), run[1].Text(), run[2].Text());
      if (changes.deleted.erase(path) > 0) continue;
      const auto [list, is_new] = lists.try_emplace(run[3].Text());
      if (is_new) {
        const SqlRow stored =
            sql.All("SELECT series, blob_version FROM series_lists WHERE digest = $1", {run[3]}).at(0);
        list->second = DecodeSeries(stored[0].Bytes(), stored[1].Integer());
        if (!present.contains(SeriesPath(list->first))) {
          changes.written[SeriesPath(list->first)] = SeriesFile(list->second);
        }
      }
      const std::string select = fmt::format(
          "SELECT {}, samples, blob_version FROM runs WHERE repo = $1 AND digest = $2", fmt::join(kRunFields, ", "));
      const SqlRow row = sql.All(select, {repo, run[2]}).at(0);
      changes.written[path] =
          RunFile(row, DecodeSamples(row[kRunFields.size()].Bytes(), row.back().Integer(), list->second.size()));
    }
  });
  return changes;
}

std::map<std::string, std::string> ExportState(Store& store, RepoId repo) {
  std::map<std::string, std::string> files;
  store.database().Read([&](Connection& sql) {
    for (const ArchivedTable& table : kArchivedTables) {
      const std::string head = HeadLine(table.columns);
      if (!table.by_pr) files[StatePath(table)] = head;
      sql.Run(fmt::format("SELECT {} FROM {} WHERE repo = $1 ORDER BY {}", table.columns, table.name, table.order),
              {repo},
              [&](const SqlRow& row) { AppendRow(row, files.try_emplace(PathOfRow(table, row), head).first->second); });
    }
  });
  return files;
}

}  // namespace nightjar
