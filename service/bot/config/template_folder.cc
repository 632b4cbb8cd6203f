#include "bot/config/template_folder.h"

#include <fmt/format.h>

#include <map>

#include "base/error.h"
#include "base/file.h"

namespace nightjar {

Templates LoadTemplates(const std::filesystem::path& folder) {
  if (folder.empty()) return Templates();
  if (!std::filesystem::is_directory(folder)) {
    throw InputError(fmt::format("{}: not a folder of templates", folder.string()));
  }
  std::map<std::string, std::string> overrides;
  for (const auto& entry : std::filesystem::directory_iterator(folder)) {
    const std::string name = entry.path().filename().string();
    if (entry.is_regular_file() && !name.starts_with('.')) overrides[name] = ReadFile(entry.path());
  }
  try {
    return Templates(overrides);
  } catch (const InputError& error) {
    throw InputError((folder / error.what()).string());
  }
}

}  // namespace nightjar
