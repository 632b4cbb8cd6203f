#pragma once

#include <filesystem>
#include <string>
#include <string_view>

namespace nightjar {

// All the bytes of a file or pipe; "-" is standard input. Throws InputError with the path and the cause.
std::string ReadFile(const std::filesystem::path& path);

// Replaces the file at once, so that a failure leaves the old one whole.
void WriteFile(const std::filesystem::path& path, std::string_view content);

// A new folder among the system's temporary ones. It is deleted with this object, and all in it.
class ScratchFolder {
 public:
  ScratchFolder();
  ScratchFolder(const ScratchFolder&) = delete;
  ~ScratchFolder();

  const std::filesystem::path& path() const { return path_; }

 private:
  std::filesystem::path path_;
};

}  // namespace nightjar
