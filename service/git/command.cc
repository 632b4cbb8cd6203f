#include "git/command.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <system_error>
#include <utility>

#include "base/error.h"
#include "base/file.h"
#include "base/log.h"
#include "base/markdown.h"
#include "base/text.h"

namespace nightjar {

GitCommand::GitCommand(std::filesystem::path folder, std::vector<std::string> settings)
    : folder_(std::move(folder)), settings_(std::move(settings)) {
  // In a container job the workspace belongs to another user. Hooks and upkeep are the project's business, not ours.
  settings_.insert(settings_.end(), {"safe.directory=*", "core.hooksPath=/dev/null", "core.askPass=true", "gc.auto=0",
                                     "maintenance.auto=false", "http.lowSpeedLimit=1", "http.lowSpeedTime=120"});
}

GitOutcome GitCommand::Try(const std::vector<std::string>& arguments, std::string_view input) const {
  std::vector<std::string> words = {"git", "-C", folder_.string()};
  for (const std::string& setting : settings_) words.insert(words.end(), {"-c", setting});
  words.insert(words.end(), arguments.begin(), arguments.end());
  std::vector<char*> pointers;
  pointers.reserve(words.size() + 1);
  for (std::string& word : words) pointers.push_back(word.data());
  pointers.push_back(nullptr);

  // Files, since pipes in both directions can block each other.
  const ScratchFolder scratch;
  const std::string in = input.empty() ? "/dev/null" : (scratch.path() / "in").string();
  const std::string out = scratch.path() / "out";
  const std::string error = scratch.path() / "error";
  if (!input.empty()) WriteFile(in, input);
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, in.c_str(), O_RDONLY, 0);
  posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, out.c_str(), O_WRONLY | O_CREAT, S_IRUSR | S_IWUSR);
  posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, error.c_str(), O_WRONLY | O_CREAT, S_IRUSR | S_IWUSR);
  pid_t child = 0;
  const int code = posix_spawnp(&child, "git", &actions, nullptr, pointers.data(), environ);
  posix_spawn_file_actions_destroy(&actions);
  if (code != 0) throw InputError(fmt::format("cannot start git: {}", std::generic_category().message(code)));
  int status = 0;
  const bool ok = waitpid(child, &status, 0) == child && WIFEXITED(status) && WEXITSTATUS(status) == 0;
  return {ok, ReadFile(out), Redact(Trim(OneLine(ReadFile(error))))};
}

std::string GitCommand::Run(const std::vector<std::string>& arguments, std::string_view input) const {
  const GitOutcome outcome = Try(arguments, input);
  if (!outcome.ok) throw std::runtime_error(fmt::format("git {}: {}", arguments.front(), outcome.error));
  return std::string(Trim(outcome.out));
}

}  // namespace nightjar
