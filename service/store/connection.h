#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "base/typed_int.h"

namespace nightjar {

// The database failed or is out of reach. Nothing of the transaction was acknowledged.
class StoreError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

struct Blob {
  std::string bytes;
};

// A parameter or a cell: null, an integer, text or bytes.
class SqlValue {
 public:
  SqlValue() = default;
  SqlValue(int64_t number) : value_(number) {}
  SqlValue(int number) : value_(int64_t{number}) {}
  template <typename Tag>
  SqlValue(TypedInt<Tag> number) : value_(int64_t{number.value()}) {}
  SqlValue(std::string_view text) : value_(std::string(text)) {}
  SqlValue(std::string text) : value_(std::move(text)) {}
  SqlValue(const char* text) : value_(std::string(text)) {}
  SqlValue(Blob blob) : value_(std::move(blob)) {}
  template <typename T>
  SqlValue(const std::optional<T>& value) {
    if (value) *this = SqlValue(*value);
  }

  template <typename T>
  const T* If() const {
    return std::get_if<T>(&value_);
  }
  int64_t Integer() const { return std::get<int64_t>(value_); }
  int Int() const { return static_cast<int>(Integer()); }
  const std::string& Text() const { return std::get<std::string>(value_); }
  const std::string& Bytes() const { return std::get<Blob>(value_).bytes; }
  std::optional<std::string> OptionalText() const { return If<std::string>() ? std::optional(Text()) : std::nullopt; }
  template <typename T>
  std::optional<T> Optional() const {
    return If<int64_t>() ? std::optional(static_cast<T>(Integer())) : std::nullopt;
  }

 private:
  std::variant<std::monostate, int64_t, std::string, Blob> value_;
};

using SqlRow = std::vector<SqlValue>;
using RowVisitor = std::function<void(const SqlRow&)>;

// What differs between SQLite and PostgreSQL. SQL is written once, with $1, $2 for parameters.
// One thread at a time. Every failure is a StoreError.
class Connection {
 public:
  virtual ~Connection() = default;

  // Runs one statement. `visit` must not use this connection.
  virtual void Run(const std::string& sql, const SqlRow& parameters, const RowVisitor& visit) = 0;
  virtual void BeginWrite() = 0;
  // A transaction that sees one state of the database throughout.
  virtual void BeginSnapshot() = 0;
  // Holds off other processes' migrations until the transaction ends.
  virtual void LockSchema() = 0;
  // Tries for a lock that lasts as long as this connection.
  virtual bool TryLock(int64_t key) = 0;
  virtual std::string_view BlobType() const = 0;
  virtual bool HasTable(const std::string& name) = 0;
  // What is damaged, as far as the engine can check; empty if nothing.
  virtual std::string Damage() = 0;

  void Execute(const std::string& sql, const SqlRow& parameters = {}) { Run(sql, parameters, {}); }
  std::vector<SqlRow> All(const std::string& sql, const SqlRow& parameters = {});
  std::optional<SqlRow> One(const std::string& sql, const SqlRow& parameters = {});
};

bool IsPostgresUrl(std::string_view location);

// `location` is a PostgreSQL URL, or the path of a SQLite file, which is made if need be.
std::unique_ptr<Connection> Connect(const std::string& location);
std::unique_ptr<Connection> ConnectSqlite(const std::string& path);
std::unique_ptr<Connection> ConnectPostgres(const std::string& url);

}  // namespace nightjar
