#include "store/copy.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>

#include "base/crypto.h"
#include "base/error.h"
#include "store/schema.h"
#include "store/store.h"

namespace nightjar {
namespace {

namespace fs = std::filesystem;

void AddToDigest(const std::string& table, const SqlRow& row, StoreDigest& digest) {
  std::string text = table;
  for (const SqlValue& cell : row) {
    if (const auto* number = cell.If<int64_t>()) text += fmt::format("i{}", *number);
    if (const auto* string = cell.If<std::string>()) text += fmt::format("t{}:{}", string->size(), *string);
    if (const auto* blob = cell.If<Blob>()) text += fmt::format("b{}:{}", blob->bytes.size(), blob->bytes);
    text += ',';
  }
  ++digest.rows;
  digest.sum += std::stoull(Sha256(text).substr(0, 16), nullptr, 16);
}

std::string InsertInto(const std::string& table, size_t columns) {
  std::string sql = fmt::format("INSERT INTO {} VALUES ($1", table);
  for (size_t i = 2; i <= columns; ++i) sql += fmt::format(", ${}", i);
  return sql + ")";
}

StoreDigest CopyTables(Connection& source, Connection& target) {
  for (const std::string table : {"runs", "posts", "audit"}) {
    // PRs alone can be polled again, so a service that was started too early does not stand in the way.
    if (target.One(fmt::format("SELECT 1 FROM {} LIMIT 1", table))) {
      throw ConflictError("the target database already holds results or posts; use an empty one");
    }
  }
  StoreDigest read;
  StoreDigest written;
  for (const std::string& table : StoreTables()) {
    target.Execute("DELETE FROM " + table);
    source.Run("SELECT * FROM " + table, {}, [&](const SqlRow& row) {
      AddToDigest(table, row, read);
      target.Execute(InsertInto(table, row.size()), row);
    });
    target.Run("SELECT * FROM " + table, {}, [&](const SqlRow& row) { AddToDigest(table, row, written); });
  }
  if (read != written) throw StoreError("the copy differs from the original, so it was not kept");
  return read;
}

// A SQLite file for the time of one task, with the files that SQLite keeps beside it.
class ScratchDatabase {
 public:
  explicit ScratchDatabase(fs::path at) : path(std::move(at)) { Remove(); }
  ScratchDatabase(const ScratchDatabase&) = delete;
  ~ScratchDatabase() { Remove(); }

  const fs::path path;

 private:
  void Remove() const {
    std::error_code absent;
    for (const char* suffix : {"", "-wal", "-shm"}) fs::remove(path.string() + suffix, absent);
  }
};

void SyncFolderOf(const fs::path& file) {
  const int folder = open(fs::absolute(file).parent_path().c_str(), O_RDONLY | O_CLOEXEC);
  if (folder < 0) return;
  fsync(folder);
  close(folder);
}

}  // namespace

StoreDigest CopyStore(Database& from, Database& to) {
  StoreDigest digest;
  from.Read([&](Connection& source) {
    // A faithful copy of damage is no backup.
    CheckStore(source);
    to.Write([&](Connection& target) { digest = CopyTables(source, target); });
  });
  return digest;
}

StoreDigest BackUp(Database& from, const fs::path& file) {
  if (fs::exists(file)) throw InputError(fmt::format("{}: exists already; name a new file", file.string()));
  if (!fs::is_directory(fs::absolute(file).parent_path())) {
    throw InputError(fmt::format("{}: its folder does not exist", file.string()));
  }
  const ScratchDatabase draft(file.string() + ".part");
  StoreDigest digest;
  {
    Database copy(draft.path.string());
    fs::permissions(draft.path, fs::perms::owner_read | fs::perms::owner_write);
    digest = CopyStore(from, copy);
  }
  // Folds the log into the file, and fails if that cannot be done.
  ConnectSqlite(draft.path.string())->Execute("PRAGMA journal_mode = DELETE");
  fs::rename(draft.path, file);
  SyncFolderOf(file);
  return digest;
}

StoreDigest Restore(const fs::path& file, Database& to, const fs::path& scratch) {
  if (!fs::is_regular_file(file)) throw InputError(fmt::format("{}: there is no such file", file.string()));
  // Opening a backup from an earlier release migrates it.
  const ScratchDatabase draft(scratch / "restore.part");
  fs::copy_file(file, draft.path);
  fs::permissions(draft.path, fs::perms::owner_write, fs::perm_options::add);
  try {
    const auto connection = ConnectSqlite(draft.path.string());
    if (!connection->HasTable("schema_versions")) throw StoreError("it has none of Nightjar's tables");
    CheckStore(*connection);
  } catch (const StoreError& error) {
    throw InputError(fmt::format("{}: not a whole backup ({})", file.string(), error.what()));
  }
  Database backup(draft.path.string());
  return CopyStore(backup, to);
}

}  // namespace nightjar
