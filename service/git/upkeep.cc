// What keeps a mirror usable for years: finding damage, and joining the packs that fetches leave.
#include <git2/sys/odb_backend.h>

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <utility>

#include "base/crypto.h"
#include "git/faults.h"
#include "git/handle.h"
#include "git/repository.h"

namespace nightjar {
namespace {

namespace fs = std::filesystem;

constexpr int kChecksumBytes = 20;

fs::path IndexOf(fs::path pack) { return pack.replace_extension(".idx"); }

std::vector<fs::path> PacksIn(const fs::path& folder) {
  std::vector<fs::path> packs;
  for (const auto& entry : fs::directory_iterator(folder)) {
    if (entry.path().extension() == ".idx") packs.push_back(fs::path(entry.path()).replace_extension(".pack"));
  }
  return packs;
}

// Empty if the file is missing or too short.
std::string ChecksumIn(const fs::path& path, int bytes_from_end) {
  std::string checksum(kChecksumBytes, '\0');
  std::ifstream file(path, std::ios::binary);
  return file.seekg(-bytes_from_end, std::ios::end).read(checksum.data(), kChecksumBytes) ? checksum : "";
}

// A pack ends with its checksum. Its index repeats that, and ends with the SHA-1 of itself. libgit2 trusts an index's
// offsets, so all of it is checked; damage inside a pack only gives errors, as each object has zlib's checksum.
bool IsWhole(const fs::path& pack) {
  const fs::path index = IndexOf(pack);
  const std::string checksum = ChecksumIn(pack, kChecksumBytes);
  if (checksum.empty() || checksum != ChecksumIn(index, 2 * kChecksumBytes)) return false;
  std::ifstream file(index, std::ios::binary);
  std::error_code gone;
  return RawSha1(file, fs::file_size(index, gone) - kChecksumBytes) == ChecksumIn(index, kChecksumBytes);
}

int ReadTarget(const char* reference, void* repository) {
  git_object* found = nullptr;
  const int code = git_revparse_single(&found, static_cast<git_repository*>(repository), reference);
  git_object_free(found);
  return code;
}

// Smallest first, and no more than can be packed again in seconds. Empty while they are few.
std::vector<fs::path> PacksToJoin(const fs::path& folder) {
  constexpr size_t kTolerated = 32;
  constexpr uintmax_t kSmallBytes = 8 << 20, kMostBytes = 32 << 20;
  std::vector<std::pair<uintmax_t, fs::path>> small;
  for (const fs::path& pack : PacksIn(folder)) {
    if (const uintmax_t size = fs::file_size(pack); size < kSmallBytes) small.emplace_back(size, pack);
  }
  if (small.size() <= kTolerated) return {};
  std::sort(small.begin(), small.end());
  std::vector<fs::path> chosen;
  uintmax_t total = 0;
  for (const auto& [size, pack] : small) {
    if ((total += size) <= kMostBytes) chosen.push_back(pack);
  }
  return chosen;
}

void InsertObjectsOf(const fs::path& pack, git_packbuilder* builder) {
  git_odb_backend* backend = nullptr;
  CheckGit(git_odb_backend_one_pack(&backend, IndexOf(pack).c_str()), "cannot read a pack");
  const auto insert = [](const git_oid* oid, void* into) {
    return git_packbuilder_insert(static_cast<git_packbuilder*>(into), oid, nullptr);
  };
  const int code = backend->foreach (backend, insert, builder);
  backend->free(backend);
  CheckGit(code, "cannot read a pack");
}

}  // namespace

std::optional<fs::path> Repository::FindDamagedPack() const {
  const fs::path folder = fs::path(git_repository_commondir(repository_.get())) / "objects/pack";
  if (!fs::is_directory(folder)) return std::nullopt;
  for (const fs::path& pack : PacksIn(folder)) {
    // git and libgit2 pass over an index that has no pack, as an interrupted `git gc` can leave one.
    if (fs::exists(pack) && !IsWhole(pack)) return pack;
  }
  return std::nullopt;
}

bool Repository::IsSound() const {
  const FaultScope scope(fault_mark_);
  const fs::path git_dir = git_repository_path(repository_.get());
  if (!fs::is_directory(git_dir / "objects/pack") || !fs::is_directory(git_dir / "refs")) return false;
  if (!std::ranges::all_of(PacksIn(git_dir / "objects/pack"), IsWhole)) return false;
  if (git_repository_head_detached(repository_.get()) < 0) return false;
  // libgit2's own listing passes over a reference that it cannot read.
  for (const auto& entry : fs::recursive_directory_iterator(git_dir / "refs")) {
    if (!entry.is_regular_file() || entry.path().extension() == ".lock") continue;
    if (ReadTarget(entry.path().lexically_relative(git_dir).c_str(), repository_.get()) < 0) return false;
  }
  return git_reference_foreach_name(repository_.get(), ReadTarget, repository_.get()) == 0;
}

bool Repository::JoinSmallPacks() {
  const FaultScope scope(fault_mark_);
  const fs::path folder = fs::path(git_repository_path(repository_.get())) / "objects/pack";
  const std::vector<fs::path> packs = PacksToJoin(folder);
  if (packs.empty()) return false;
  git_packbuilder* made = nullptr;
  CheckGit(git_packbuilder_new(&made, repository_.get()), "cannot join packs");
  const GitHandle<git_packbuilder, git_packbuilder_free> builder(made);
  for (const fs::path& pack : packs) InsertObjectsOf(pack, made);
  CheckGit(git_packbuilder_write(made, folder.c_str(), 0, nullptr, nullptr), "cannot join packs");
  const std::string joined = std::string("pack-") + git_packbuilder_name(made);
  // Such an index, which git's own upkeep may have written, would name the packs that go.
  fs::remove(folder / "multi-pack-index");
  for (const fs::path& pack : packs) {
    if (pack.stem() == joined) continue;
    // In this order a crash leaves at worst a pack that nothing refers to.
    fs::remove(IndexOf(pack));
    fs::remove(pack);
  }
  return true;
}

}  // namespace nightjar
