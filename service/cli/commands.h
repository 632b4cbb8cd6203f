#pragma once

// cli: the commands of the `nightjar` program. A question is answered from a clone and files, with no server. The other
// commands do a CI job, run the service, feed it, and look after its store.

#include <functional>
#include <string>
#include <string_view>
#include <vector>

namespace CLI {
class App;
}

namespace nightjar {

inline constexpr int kExitDone = 0;
inline constexpr int kExitLevelReached = 1;
inline constexpr int kExitBadInput = 2;
inline constexpr int kExitFailed = 3;

// A subcommand and what runs it once the arguments are parsed. `run` returns the exit status, or throws.
struct Command {
  CLI::App* app = nullptr;
  std::function<int()> run;
};

std::vector<Command> AddQuestionCommands(CLI::App& app);
Command AddInitCommand(CLI::App& app);
Command AddConvertCommand(CLI::App& app);
Command AddCiCommand(CLI::App& app);
Command AddServeCommand(CLI::App& app);
Command AddUploadCommand(CLI::App& app);
Command AddDoctorCommand(CLI::App& app);
Command AddBackfillCommand(CLI::App& app);
Command AddBackupCommand(CLI::App& app);
Command AddRestoreCommand(CLI::App& app);
Command AddMigrateCommand(CLI::App& app);

// A subcommand that takes --config.
CLI::App* AddServiceSubcommand(CLI::App& app, const std::string& name, const std::string& help, std::string& config);

// The verdicts that --fail-on takes.
std::vector<std::string> FailLevels();

int RunCommandLine(int argc, char** argv);

// Writes to standard output; throws if that fails, so that a full disk is no success.
void Print(std::string_view text);
void PrintWarnings(const std::vector<std::string>& warnings);

}  // namespace nightjar
