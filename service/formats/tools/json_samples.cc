#include "formats/tools/json_samples.h"

#include "formats/table/results_table.h"
#include "formats/text/date_reader.h"
#include "formats/text/fields.h"

namespace nightjar {
namespace {

// What `node` says of its run, over what the object around it said.
RunDefaults ReadRunFields(const JsonNode& node, RunDefaults run) {
  if (!node["commit"].IsNull()) run.commit = node["commit"].Read(ReadCommit);
  if (!node["time"].IsNull()) run.time = node["time"].Read(ReadLoneTime);
  if (!node["run"].IsNull()) run.id = node["run"].Text();
  if (!node["branch"].IsNull()) run.branch = node["branch"].Text();
  if (!node["pr"].IsNull()) run.pr = PrNumber::IfAny(node["pr"].Read(ReadCount));
  if (!node["testbed"].IsNull()) run.testbed = node["testbed"].Text();
  // Some files describe their hardware in an object of this name.
  const JsonNode machine = node["machine"];
  if (!machine.IsNull() && !machine.IsObject() && !machine.IsArray()) run.machine = machine.Text();
  CheckName("testbed", run.testbed);
  CheckName("machine", run.machine);
  CheckName("run", run.id);
  CheckName("branch", run.branch);
  return run;
}

void ReadJsonSample(const JsonNode& sample, const RunDefaults& shared, ResultsBuilder& builder) {
  for (const std::string_view key : {"scenario", "metric", "value"}) {
    if (!sample.Has(key)) sample.Fail(fmt::format("a sample needs \"{}\"", key));
  }
  builder.SelectRun(ReadRunFields(sample, shared));
  const std::string scenario = sample["scenario"].Text();
  const std::string backend = sample["backend"].Text();
  const std::string metric = sample["metric"].Text();
  const std::string unit = sample["unit"].Text();
  const SeriesName name = {scenario, backend, metric, unit, sample["direction"].Read(ReadDirection)};
  builder.Add(WithBackendSplit(name, sample.Has("backend")), sample["value"].Number());
}

}  // namespace

bool IsJsonSamples(const JsonNode& root) {
  if (root.IsArray()) return root.size() == 0 || root.First().Has("scenario");
  return (root.Has("scenario") && !root["scenario"].IsObject()) || (root.Has("samples") && root["samples"].IsArray());
}

void ReadJsonSamples(const JsonNode& root, ResultsBuilder& builder) {
  const bool is_wrapped = root.Has("samples") && !root.Has("scenario");
  if (!is_wrapped && !root.IsArray()) return ReadJsonSample(root, {}, builder);
  const RunDefaults shared = is_wrapped ? ReadRunFields(root, {}) : RunDefaults();
  (is_wrapped ? root["samples"] : root).ForEachItem([&](const JsonNode& sample) {
    ReadJsonSample(sample, shared, builder);
  });
}

}  // namespace nightjar
