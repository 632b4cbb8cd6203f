#include <fmt/format.h>
#include <fmt/ranges.h>

#include <CLI/CLI.hpp>
#include <chrono>
#include <map>

#include "base/error.h"
#include "base/file.h"
#include "base/stages.h"
#include "base/text.h"
#include "bot/config/template_folder.h"
#include "cli/commands.h"
#include "cli/inputs.h"
#include "cli/results_files.h"
#include "formats/rules/rules_reader.h"
#include "report/answers/conversion.h"
#include "report/answers/questions.h"

namespace nightjar {
namespace {

struct OutputFlags {
  std::string format = "markdown";
  std::string templates;

  void AddTo(CLI::App& command) {
    command.add_option("--format", format, "Default: markdown")
        ->check(CLI::IsMember({"markdown", "json", "tsv"}))
        ->group("Output");
    command.add_option("--templates", templates, "A folder of templates that replace the built-in ones")
        ->type_name("DIR")
        ->group("Output");
  }
};

struct QuestionFlags {
  InputFlags inputs;
  OutputFlags output;
  std::string fail_on;
  std::string repo_url;
  bool stats = false;
  std::map<std::string, std::vector<std::string>> parameters;
};

void AddParameter(CLI::App& command, const Parameter& parameter, std::vector<std::string>& values) {
  using Form = Parameter::Form;
  std::string flag = "--" + parameter.name;
  std::replace(flag.begin(), flag.end(), '_', '-');
  const auto keep = [&values](const std::string& value) { values.push_back(value); };
  if (parameter.form == Form::kFlag) {
    command.add_flag_callback(
        flag, [keep] { keep("true"); }, parameter.help);
  } else if (parameter.form == Form::kList) {
    command.add_option(flag, values, parameter.help);
  } else {
    command
        .add_option_function<std::string>(parameter.form == Form::kPositional ? parameter.name : flag, keep,
                                          parameter.help)
        ->required(parameter.form != Form::kText);
  }
}

bool LevelReached(const std::string& level, const Outcome& outcome) {
  if (level == "block" || level == "wait") return outcome.gate >= (level == "block" ? Gate::kBlock : Gate::kWait);
  const auto verdict = ParseVerdict(level);
  return verdict && outcome.worst >= *verdict;
}

void PrintAnswer(std::string& out, Format format) {
  if (format == Format::kJson) out += '\n';
  Print(out);
}

int RunQuestion(const Question& question, const QuestionFlags& flags) {
  constexpr size_t kFlushBytes = 1 << 18;
  const auto began = std::chrono::steady_clock::now();
  const Templates templates = LoadTemplates(flags.output.templates);
  // A process answers one question, and its end frees the facts much sooner than their destructors would.
  static const LoadedProject& loaded = *new LoadedProject(LoadProject(flags.inputs));
  // First, as they may say why the question is refused.
  PrintWarnings(loaded.warnings);
  Assessor assessor(loaded.branch);
  const std::string url = flags.repo_url.empty() ? loaded.origin_url.value_or("") : flags.repo_url;
  AnswerContext context{{assessor, templates, Links{WebUrlOf(url)}},
                        [](const std::string& revision) { return loaded.repository->Resolve(revision); },
                        ParseFormat(flags.output.format)};
  for (const auto& [name, values] : flags.parameters) {
    context.query.values[name] = fmt::format("{}", fmt::join(values, ","));
  }
  if (flags.inputs.testbed_selects) context.query.values["testbed"] = flags.inputs.reading.testbed;
  context.last_contained = std::bind_front(&SharedRepository::LastContained, loaded.repository);
  context.flush = [](std::string& out) {
    if (out.size() < kFlushBytes) return;
    Print(out);
    out.clear();
  };
  const Outcome outcome = Timed(Stage::kRender, [&] { return question.answer(context); });
  PrintAnswer(context.out, context.format);
  PrintWarnings(outcome.warnings);
  const std::chrono::duration<double> took = std::chrono::steady_clock::now() - began;
  if (flags.stats) fmt::print(stderr, "{}", FormatStages(StageTotals(), took.count()));
  return LevelReached(flags.fail_on, outcome) ? kExitLevelReached : kExitDone;
}

}  // namespace

std::vector<Command> AddQuestionCommands(CLI::App& app) {
  std::vector<Command> commands;
  for (const Question& question : Questions()) {
    const auto flags = std::make_shared<QuestionFlags>();
    CLI::App* command =
        app.add_subcommand(question.command, question.help)->group("Questions, answered from a clone and files");
    for (const Parameter& parameter : question.parameters) {
      // Every command has that flag already, for reading results.
      if (parameter.name == "testbed") {
        flags->inputs.testbed_selects = true;
      } else {
        AddParameter(*command, parameter, flags->parameters[parameter.name]);
      }
    }
    flags->inputs.AddTo(*command);
    if (flags->inputs.testbed_selects) {
      command->get_option("--testbed")
          ->description("Only this testbed; may be a glob. If no result names one, names theirs");
    }
    flags->output.AddTo(*command);
    command->add_option("--repo-url", flags->repo_url, "The repository's web page, for links; default: origin's")
        ->type_name("URL")
        ->group("Output");
    command->add_flag("--stats", flags->stats, "Show on standard error where the time went")->group("Output");
    std::vector<std::string> levels = FailLevels();
    if (question.answer == AnswerRange) levels.insert(levels.begin(), {"wait", "block"});
    if (question.can_fail) {
      command->add_option("--fail-on", flags->fail_on, "Exit with 1 at this level or worse")
          ->check(CLI::IsMember(levels))
          ->group("Output");
    }
    commands.push_back({command, [&question, flags] { return RunQuestion(question, *flags); }});
  }
  return commands;
}

Command AddConvertCommand(CLI::App& app) {
  struct Flags {
    std::string file, rules;
    ReadingFlags reading;
    OutputFlags output;
  };
  const auto flags = std::make_shared<Flags>();
  CLI::App* command = app.add_subcommand("convert", "Show what is read from a results file")->group("Setting up");
  command->add_option("file", flags->file, "Any supported file, or a folder; - for standard input")->required();
  command->add_option("--rules", flags->rules, "Whose names and directions to apply")->type_name("NAME|FILE");
  flags->reading.AddTo(*command);
  flags->output.AddTo(*command);
  return {
      command, [flags] {
        const Results results = ReadResultsArgument(flags->file, flags->reading.For(flags->file));
        const Rules rules = ReadRules(flags->rules.empty() ? DefaultRulesFor(results.series) : flags->rules, ReadFile);
        const Format format = ParseFormat(flags->output.format);
        std::vector<std::string> warnings;
        std::string out = RenderConversion(results, rules, LoadTemplates(flags->output.templates), format, warnings);
        PrintAnswer(out, format);
        PrintWarnings(warnings);
        return kExitDone;
      }};
}

}  // namespace nightjar
