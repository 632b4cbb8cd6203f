#include "cli/commands.h"

#include <fmt/format.h>

#include <CLI/CLI.hpp>
#include <cstdio>
#include <system_error>

#include "base/embedded.h"
#include "base/error.h"
#include "base/log.h"

namespace nightjar {
namespace {

int Complain(const std::exception& error, int status) {
  fmt::print(stderr, "nightjar: {}\n", Redact(error.what()));
  return status;
}

}  // namespace

void Print(std::string_view text) {
  if (std::fwrite(text.data(), 1, text.size(), stdout) != text.size() || std::fflush(stdout) != 0) {
    throw std::system_error(errno, std::generic_category(), "cannot write the output");
  }
}

void PrintWarnings(const std::vector<std::string>& warnings) {
  for (const std::string& warning : warnings) fmt::print(stderr, "warning: {}\n", warning);
}

CLI::App* AddServiceSubcommand(CLI::App& app, const std::string& name, const std::string& help, std::string& config) {
  CLI::App* command = app.add_subcommand(name, help)->group("The service");
  config = "nightjar.toml";
  command->add_option("--config", config, "Default: nightjar.toml")->type_name("FILE")->envname("NIGHTJAR_CONFIG");
  return command;
}

std::vector<std::string> FailLevels() {
  return {"pending", "unmapped", "incomplete", "watch", "regression", "failure"};
}

int RunCommandLine(int argc, char** argv) {
  CLI::App app("Tells each merged pull request whether it hurt the nightly benchmarks.", "nightjar");
  app.set_version_flag("--version", fmt::format("nightjar {}", Version()));
  app.require_subcommand(0, 1);
  app.footer("Exit status: 0 done, 1 --fail-on was reached, 2 bad usage or input, 3 any other failure.");
  std::vector<Command> commands = AddQuestionCommands(app);
  for (const auto add :
       {AddInitCommand, AddConvertCommand, AddCiCommand, AddServeCommand, AddUploadCommand, AddDoctorCommand,
        AddBackfillCommand, AddBackupCommand, AddRestoreCommand, AddMigrateCommand}) {
    commands.push_back(add(app));
  }
  try {
    app.parse(argc, argv);
    for (const Command& command : commands) {
      if (command.app->parsed()) return command.run();
    }
    fmt::print(stderr, "{}", app.help());
    return kExitBadInput;
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? kExitDone : kExitBadInput;
  } catch (const InputError& error) {
    return Complain(error, kExitBadInput);
  } catch (const std::exception& error) {
    return Complain(error, kExitFailed);
  }
}

}  // namespace nightjar
