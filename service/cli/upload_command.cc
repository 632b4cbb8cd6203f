#include <fmt/format.h>

#include <CLI/CLI.hpp>
#include <chrono>
#include <csignal>
#include <map>
#include <thread>

#include "base/error.h"
#include "base/file.h"
#include "base/http_client.h"
#include "base/markdown.h"
#include "base/secret.h"
#include "base/text.h"
#include "bot/facts/ingest.h"
#include "cli/commands.h"
#include "cli/inputs.h"
#include "cli/results_files.h"
#include "forge/rest_forge.h"
#include "formats/json/json_reader.h"

namespace nightjar {
namespace {

struct UploadFlags {
  std::vector<std::string> files;
  std::string url;
  std::string repo;
  Query fill_ins;
  ReadingFlags reading;
  NetworkOptions network{.timeout = std::chrono::seconds(120)};
  int retries = 6;
};

// The commit in a file's name counts where --commit gives none.
Query FillInsFor(const UploadFlags& flags, const ResultsFile& file) {
  Query fill_ins = flags.fill_ins;
  if (fill_ins.values["commit"].empty()) fill_ins.values["commit"] = file.revision;
  fill_ins.values["testbed"] = flags.reading.testbed;
  fill_ins.values["machine"] = flags.reading.machine;
  return fill_ins;
}

std::string UploadUrl(const UploadFlags& flags, const ResultsFile& file) {
  std::string url = flags.url;
  while (url.ends_with('/')) url.pop_back();
  url += fmt::format("/api/v1/repos/{}/results?name={}", flags.repo, UrlEncode(file.path));
  std::map<std::string, std::string> parameters = FillInsFor(flags, file).values;
  parameters.insert({{"input_format", flags.reading.input_format},
                     {"decimal", flags.reading.hints.decimal},
                     {"date_order", flags.reading.hints.date_order}});
  for (const auto& [name, value] : parameters) {
    if (!value.empty()) url += fmt::format("&{}={}", name, UrlEncode(value));
  }
  return url;
}

std::string DetailOf(const HttpReply& reply) {
  const nlohmann::json problem = nlohmann::json::parse(reply.body.substr(0, 8192), nullptr, false);
  const bool told = problem.is_object() && problem.contains("detail") && problem["detail"].is_string();
  return fmt::format("the service answered {}{}", reply.status,
                     told ? ": " + OneLine(problem["detail"].get<std::string>()) : "");
}

// The service stores a run once however often it comes, so a retry is safe even after a lost reply.
HttpReply SendWithRetries(const HttpCall& call, const UploadFlags& flags, const std::string& file) {
  constexpr int64_t kLongestWait = 60;
  for (int attempt = 0;; ++attempt) {
    std::string trouble;
    int64_t wait = int64_t{1} << std::min(attempt, 6);
    try {
      HttpReply reply = SendHttp(call, flags.network);
      if (reply.Ok()) return reply;
      trouble = DetailOf(reply);
      if (reply.status < 500 && reply.status != 408 && reply.status != 429) {
        throw InputError(fmt::format("{}: {}", file, trouble));
      }
      wait = std::max(wait, ParseInteger(reply.Header("retry-after")).value_or(0));
    } catch (const NetworkError& error) {
      trouble = error.what();
    }
    if (attempt == flags.retries) throw std::runtime_error(fmt::format("{}: not sent: {}", file, trouble));
    wait = std::min(wait, kLongestWait);
    PrintWarnings({fmt::format("{}: {}; trying again in {} s", file, trouble, wait)});
    std::this_thread::sleep_for(std::chrono::seconds(wait));
  }
}

int Upload(const UploadFlags& flags) {
  std::signal(SIGPIPE, SIG_IGN);
  if (flags.url.empty()) throw InputError("give the service's address with --url or NIGHTJAR_URL");
  if (!IsRepoName(flags.repo)) throw InputError("give the repository with --repo OWNER/NAME or NIGHTJAR_REPO");
  std::string token = ReadSecret("NIGHTJAR_WRITE_TOKEN");
  if (token.empty()) token = ReadSecret("NIGHTJAR_PR_TOKEN");
  if (token.empty()) throw InputError("NIGHTJAR_WRITE_TOKEN is not set, nor NIGHTJAR_PR_TOKEN");

  // Every file is read here first, so that a bad one stops the upload before any is sent.
  std::vector<std::string> bodies;
  std::vector<ResultsFile> files;
  for (const std::string& argument : flags.files) PrintWarnings(AddResultsFiles(argument, false, files));
  for (const ResultsFile& file : files) {
    ReadOptions options = flags.reading.For(file.path);
    options.defaults = ReadRunDefaults(FillInsFor(flags, file));
    ReadResults(bodies.emplace_back(ReadFile(file.path)), options);
  }
  for (size_t i = 0; i < bodies.size(); ++i) {
    const std::string& file = files[i].path;
    const HttpCall call{"POST",
                        UploadUrl(flags, files[i]),
                        {{"Authorization", "Bearer " + token}, {"Content-Type", "application/octet-stream"}},
                        std::move(bodies[i])};
    const nlohmann::json stored = ParseJson(SendWithRetries(call, flags, file).body, "the service's reply");
    Print(fmt::format("{}: {} in {}{}{}\n", file, Counted(stored.value("samples", 0), "sample"),
                      Counted(stored.value("runs", 0), "run"),
                      stored.value("pr_runs", 0) > 0 ? fmt::format(" ({} of PRs)", stored.value("pr_runs", 0)) : "",
                      stored.value("new_runs", 0) > 0 ? ", stored" : ", nothing new"));
    PrintWarnings(stored.value("warnings", std::vector<std::string>()));
  }
  return kExitDone;
}

}  // namespace

Command AddUploadCommand(CLI::App& app) {
  const auto flags = std::make_shared<UploadFlags>();
  CLI::App* command = app.add_subcommand("upload", "Send results to a service")->group("The service");
  command->footer("The token comes from NIGHTJAR_WRITE_TOKEN or NIGHTJAR_PR_TOKEN.");
  command->add_option("files", flags->files, "Any supported files, or folders; - for standard input")->required();
  command->add_option("--url", flags->url, "The service's address")->envname("NIGHTJAR_URL");
  command->add_option("--repo", flags->repo, "OWNER/NAME")->envname("NIGHTJAR_REPO");
  AddFillInFlags(*command, flags->fill_ins);
  command->add_option("--retries", flags->retries, "After a 5xx or no reply; default 6")->check(CLI::Range(0, 100));
  command->add_option("--ca-file", flags->network.ca_file, "The authority to trust")->check(CLI::ExistingFile);
  command->add_option("--proxy", flags->network.proxy, "An HTTP proxy's URL");
  flags->reading.AddTo(*command);
  return {command, [flags] { return Upload(*flags); }};
}

}  // namespace nightjar
