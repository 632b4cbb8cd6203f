#include "base/file.h"

#include <fmt/format.h>

#include <array>
#include <cstdio>
#include <cstdlib>
#include <memory>
#include <system_error>

#include "base/error.h"

namespace nightjar {
namespace {

struct CloseFile {
  void operator()(std::FILE* file) const { std::fclose(file); }
};
using FileHandle = std::unique_ptr<std::FILE, CloseFile>;

[[noreturn]] void FailOnFile(const std::filesystem::path& path, std::string_view action) {
  throw InputError(fmt::format("{}: cannot {}: {}", path.string(), action, std::generic_category().message(errno)));
}

}  // namespace

std::string ReadFile(const std::filesystem::path& path) {
  if (std::error_code absent; std::filesystem::is_directory(path, absent)) {
    throw InputError(fmt::format("{}: is a folder; name a file in it", path.string()));
  }
  const FileHandle opened(path == "-" ? nullptr : std::fopen(path.c_str(), "rb"));
  std::FILE* file = path == "-" ? stdin : opened.get();
  if (file == nullptr) FailOnFile(path, "read");
  std::string content;
  std::error_code not_regular;
  if (const auto size = std::filesystem::file_size(path, not_regular); !not_regular) content.reserve(size);
  std::array<char, 1 << 16> buffer;
  while (const size_t count = std::fread(buffer.data(), 1, buffer.size(), file)) content.append(buffer.data(), count);
  if (std::ferror(file)) FailOnFile(path, "read");
  return content;
}

void WriteFile(const std::filesystem::path& path, std::string_view content) {
  const std::filesystem::path draft = path.string() + ".part";
  FileHandle file(std::fopen(draft.c_str(), "wb"));
  if (!file || std::fwrite(content.data(), 1, content.size(), file.get()) != content.size() ||
      std::fclose(file.release()) != 0 || std::rename(draft.c_str(), path.c_str()) != 0) {
    const int cause = errno;
    std::remove(draft.c_str());
    errno = cause;
    FailOnFile(path, "write");
  }
}

ScratchFolder::ScratchFolder() {
  std::string name = std::filesystem::temp_directory_path() / "nightjar-XXXXXX";
  if (mkdtemp(name.data()) == nullptr) throw std::system_error(errno, std::generic_category(), "cannot make " + name);
  path_ = name;
}

ScratchFolder::~ScratchFolder() {
  std::error_code ignored;
  std::filesystem::remove_all(path_, ignored);
}

}  // namespace nightjar
