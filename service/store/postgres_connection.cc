#include <fmt/format.h>
#include <libpq-fe.h>

#include <array>
#include <exception>
#include <tuple>

#include "base/log.h"
#include "base/text.h"
#include "store/connection.h"

namespace nightjar {
namespace {

// From PostgreSQL's catalogue, where they never change.
constexpr Oid kBoolType = 16, kByteaType = 17, kInt8Type = 20, kInt2Type = 21, kInt4Type = 23, kTextType = 25;
// The high half of every advisory lock's key: "njar".
constexpr int64_t kLockSpace = int64_t{0x6E6A6172} << 32;

class PostgresConnection final : public Connection {
 public:
  explicit PostgresConnection(const std::string& url) {
    char* parse_error = nullptr;
    const std::unique_ptr<PQconninfoOption, decltype(&PQconninfoFree)> options(
        PQconninfoParse(url.c_str(), &parse_error), PQconninfoFree);
    PQfreemem(parse_error);
    // libpq's message would repeat the URL, password and all.
    if (!options) throw StoreError("PostgreSQL: the database URL does not parse; percent-encode special characters");
    // The URL comes last, so that it overrides the others.
    const std::array keys = {"connect_timeout",
                             "keepalives_idle",
                             "keepalives_interval",
                             "tcp_user_timeout",
                             "application_name",
                             "client_encoding",
                             "dbname",
                             static_cast<const char*>(nullptr)};
    const std::array values = {"5",        "10",   "5",         "30000",
                               "nightjar", "UTF8", url.c_str(), static_cast<const char*>(nullptr)};
    connection_.reset(PQconnectdbParams(keys.data(), values.data(), 1));
    if (PQstatus(connection_.get()) != CONNECTION_OK) Fail();
    PQsetNoticeProcessor(
        connection_.get(), [](void*, const char*) {}, nullptr);
    // So that the server notices a publisher that has vanished, and frees its locks.
    Run("SELECT set_config('tcp_keepalives_idle', '10', false), set_config('tcp_keepalives_interval', '5', false)", {},
        {});
  }

  void Run(const std::string& sql, const SqlRow& parameters, const RowVisitor& visit) override {
    Send(sql, parameters);
    // Row by row, or ten years of samples would be in memory twice.
    PQsetSingleRowMode(connection_.get());
    std::string error;
    // The connection takes no other statement until every row has been read.
    std::exception_ptr visit_error;
    SqlRow row;
    while (const Result result{PQgetResult(connection_.get()), PQclear}) {
      const ExecStatusType status = PQresultStatus(result.get());
      if (status == PGRES_FATAL_ERROR && error.empty()) error = PQresultErrorMessage(result.get());
      // A commit of a transaction that has failed succeeds, as a rollback.
      if (sql == "COMMIT" && std::string_view(PQcmdStatus(result.get())) == "ROLLBACK") {
        error = "the transaction was rolled back";
      }
      if (status != PGRES_SINGLE_TUPLE || !visit || visit_error) continue;
      row.resize(PQnfields(result.get()));
      for (size_t i = 0; i < row.size(); ++i) row[i] = Cell(result.get(), static_cast<int>(i));
      try {
        visit(row);
      } catch (...) {
        visit_error = std::current_exception();
      }
    }
    if (visit_error) std::rethrow_exception(visit_error);
    if (!error.empty()) Fail(error);
  }

  void BeginWrite() override { Execute("BEGIN"); }
  void BeginSnapshot() override { Execute("BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY"); }
  void LockSchema() override { Execute("SELECT pg_advisory_xact_lock($1)", {kLockSpace}); }
  bool TryLock(int64_t key) override {
    return All("SELECT pg_try_advisory_lock($1)", {kLockSpace + key}).at(0).at(0).Int() != 0;
  }
  std::string_view BlobType() const override { return "BYTEA"; }
  bool HasTable(const std::string& name) override {
    return One("SELECT 1 WHERE to_regclass($1) IS NOT NULL", {name}).has_value();
  }
  // The server checks its own pages as it reads them.
  std::string Damage() override { return ""; }

 private:
  using Result = std::unique_ptr<PGresult, decltype(&PQclear)>;

  [[noreturn]] void Fail(std::string_view message = {}) const {
    if (message.empty()) message = PQerrorMessage(connection_.get());
    throw StoreError(Redact(fmt::format("PostgreSQL: {}", Trim(message.substr(0, message.find('\n'))))));
  }

  // Parameters and results travel in binary, so bytes need no escaping.
  void Send(const std::string& sql, const SqlRow& parameters) {
    const size_t count = parameters.size();
    std::vector<std::array<char, 8>> integers(count);
    std::vector<const char*> data(count);
    std::vector<int> sizes(count);
    std::vector<Oid> types(count);
    for (size_t i = 0; i < count; ++i) {
      std::string_view bytes;
      if (const auto* number = parameters[i].If<int64_t>()) {
        for (int byte = 0; byte < 8; ++byte) integers[i][byte] = static_cast<char>(*number >> (56 - 8 * byte));
        std::tie(bytes, types[i]) = std::pair(std::string_view(integers[i].data(), 8), kInt8Type);
      } else if (const auto* text = parameters[i].If<std::string>()) {
        std::tie(bytes, types[i]) = std::pair(std::string_view(*text), kTextType);
      } else if (const auto* blob = parameters[i].If<Blob>()) {
        std::tie(bytes, types[i]) = std::pair(std::string_view(blob->bytes), kByteaType);
      }
      data[i] = bytes.data();
      sizes[i] = static_cast<int>(bytes.size());
    }
    const std::vector<int> binary(count, 1);
    if (PQsendQueryParams(connection_.get(), sql.c_str(), static_cast<int>(count), types.data(), data.data(),
                          sizes.data(), binary.data(), 1) != 1) {
      Fail();
    }
  }

  static SqlValue Cell(const PGresult* result, int column) {
    if (PQgetisnull(result, 0, column) != 0) return {};
    std::string bytes(PQgetvalue(result, 0, column), PQgetlength(result, 0, column));
    const Oid type = PQftype(result, column);
    if (type == kByteaType) return Blob{std::move(bytes)};
    if (type != kInt8Type && type != kInt4Type && type != kInt2Type && type != kBoolType) return bytes;
    uint64_t number = static_cast<signed char>(bytes[0]) < 0 ? ~uint64_t{0} : 0;
    for (const unsigned char byte : bytes) number = number << 8 | byte;
    return static_cast<int64_t>(number);
  }

  std::unique_ptr<PGconn, decltype(&PQfinish)> connection_{nullptr, PQfinish};
};

}  // namespace

std::unique_ptr<Connection> ConnectPostgres(const std::string& url) {
  return std::make_unique<PostgresConnection>(url);
}

}  // namespace nightjar
