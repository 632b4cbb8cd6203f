#pragma once

#include <fmt/format.h>
#include <unistd.h>

#include <cstdlib>
#include <string>

#include "store/store.h"
#include "support/scratch.h"

namespace nightjar {

// A new, empty database: on the server that NIGHTJAR_TEST_POSTGRES names, or else a SQLite file.
inline std::string NewDatabase(const Scratch& scratch) {
  static int count = 0;
  const std::string name = fmt::format("test_{}_{}", getpid(), ++count);
  const char* server = std::getenv("NIGHTJAR_TEST_POSTGRES");
  if (server == nullptr) return scratch / name;
  Connect(server)->Execute("CREATE DATABASE " + name);
  const std::string url = server;
  return url.substr(0, url.rfind('/') + 1) + name;
}

struct Stored {
  Scratch scratch;
  std::string location = NewDatabase(scratch);
  Store store{location};
  RepoId repo = store.Repo({"acme/keeper"}, 100).id;

  NewFacts All() { return store.FactsSince(repo, {}).value_or(NewFacts()); }

  size_t RunCount() {
    size_t count = 0;
    for (const Results& results : All().results) count += results.runs.size();
    return count;
  }
};

inline Results OneRun(double value, const std::string& id = "", const std::string& commit = "abcdef0123") {
  return {{{"read", "rocks", "rps", "req/s", Direction::kHigher}}, {{commit, 50, id, "", std::nullopt, {{0, value}}}}};
}

inline ForgePull SomePull(int number, Time updated_at = 10) {
  return {{PrNumber(number), "A title", 5, "abcdef0123", "master", "topic", "1234567", 2}, updated_at};
}

}  // namespace nightjar
