#pragma once

#include <filesystem>
#include <string>

#include "store/database.h"

namespace nightjar {

struct StoreDigest {
  int64_t rows = 0;
  uint64_t sum = 0;  // Of a hash of each row, so the engine's order does not matter.

  friend bool operator==(const StoreDigest&, const StoreDigest&) = default;
};

// Copies one state of `from` into `to`, in one transaction that commits only if both then hold the same.
// Throws ConflictError if `to` already has facts or posts, and StoreError if `from` fails CheckStore.
StoreDigest CopyStore(Database& from, Database& to);

// Writes a SQLite file that stands alone, whichever engine `from` is. Safe while others write. `file` must not exist.
StoreDigest BackUp(Database& from, const std::filesystem::path& file);

// Copies such a file into `to`, leaving the file as it is. `scratch` is a folder with room for it.
StoreDigest Restore(const std::filesystem::path& file, Database& to, const std::filesystem::path& scratch);

}  // namespace nightjar
