#include "shard_record.h"

#include "tenure/error.h"
#include "tenure/report/output_file.h"

#include <fmt/core.h>

#include <fstream>

namespace tenure::tool {
namespace {

constexpr int version = 1;

} // namespace

Json situationsOf(const executor::Totals &totals) {
  Json reached;
  for (std::size_t i = 0; i < model::situationNames.size(); ++i)
    reached[std::string(model::situationNames[i])] = totals.reached[i];
  return reached;
}

std::string ShardRecord::fileName(properties::Shard shard) {
  return fmt::format("shard-{}-of-{}.json", shard.index, shard.count);
}

bool ShardRecord::isOne(const std::filesystem::path &path) {
  const std::string name = path.filename();
  return name.starts_with("shard-") && name.ends_with(".json") &&
         name.find("-of-") != std::string::npos;
}

ShardRecord ShardRecord::read(const std::filesystem::path &path) try {
  std::ifstream file(path);
  if (!file)
    throw std::runtime_error(std::strerror(errno));
  if (file.peek() == EOF)
    throw std::runtime_error("it is empty");
  const Json json = Json::parse(file, nullptr, false);
  if (json.is_discarded())
    throw std::runtime_error("it is cut off, or is not JSON");
  if (json.at("version") != version)
    throw std::runtime_error(
        fmt::format("its version is {}, not {}", json["version"].dump(), version));
  ShardRecord record{.campaign = json.at("campaign"),
                     .shard = {json.at("shard"), json["campaign"].at("shards")},
                     .finished = json.at("finished"),
                     .phases = {},
                     .totals = {json.at("cases"), json.at("steps"), json.at("switches")},
                     .symptoms = json.at("symptoms"),
                     .findings = report::findingsFrom(json.at("findings"))};
  for (const Json &phase : json.at("phases"))
    record.phases.push_back({phase.at("done"), phase.at("cases"), phase.at("seconds")});
  for (std::size_t i = 0; i < model::situationNames.size(); ++i)
    record.totals.reached[i] =
        json.at("situations").value(model::situationNames[i], std::uint64_t{0});
  if (record.phases.empty() || record.shard.index - 1 >= record.shard.count ||
      record.shard.count > properties::Shard::limit)
    throw std::runtime_error("it has no phase, or no possible shard");
  return record;
} catch (const std::exception &cause) {
  const bool isParsers = dynamic_cast<const Json::exception *>(&cause) != nullptr;
  throw Error(Errc::InvalidArgument,
              fmt::format("{} is no record of a search: {}; remove it to run that shard afresh",
                          path.string(),
                          isParsers ? "a field is missing or has the wrong type" : cause.what()));
}

void ShardRecord::write(const std::filesystem::path &folder) const {
  Json json{{"version", version},          {"campaign", campaign},
            {"shard", shard.index},        {"finished", finished},
            {"cases", totals.cases},       {"steps", totals.steps},
            {"switches", totals.switches}, {"situations", situationsOf(totals)},
            {"symptoms", symptoms},        {"findings", report::toJson(findings)}};
  for (const Phase &phase : phases)
    json["phases"].push_back(
        {{"done", phase.done}, {"cases", phase.cases}, {"seconds", phase.seconds}});
  report::writeWhole(folder / fileName(shard), report::text(json));
}

} // namespace tenure::tool
