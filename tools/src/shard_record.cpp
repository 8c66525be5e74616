#include "shard_record.h"

#include "tenure/error.h"
#include "tenure/report/output_file.h"

#include <fmt/core.h>

#include <fcntl.h>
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

bool ShardRecord::claim(const std::filesystem::path &folder, properties::Shard shard) {
  std::error_code ignored; // Then no record can be written there either.
  std::filesystem::create_directories(folder, ignored);
  // A folder can only have read locks. So each search takes one, on its shard's byte, and looks for
  // another's. The descriptor stays open, and a process that is killed loses its lock.
  const int descriptor = open(folder.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  const auto byte = static_cast<off_t>((shard.count * properties::Shard::limit) + shard.index);
  struct flock mine{.l_type = F_RDLCK, .l_start = byte, .l_len = 1}, other = mine;
  other.l_type = F_WRLCK;
  return fcntl(descriptor, F_SETLK, &mine) != 0 || fcntl(descriptor, F_GETLK, &other) != 0 ||
         other.l_type == F_UNLCK;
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
                     .generator = json.value("generator", 1U), // Release 0.1.0 wrote none.
                     .finished = json.at("finished"),
                     .phases = {},
                     .totals = {json.at("cases"), json.at("steps"), json.at("switches")},
                     .symptoms = json.at("symptoms"),
                     .findings = report::findingsFrom(json.at("findings"))};
  record.totals.suppressed = json.value("suppressed", std::uint64_t{0});
  record.totals.undecided = json.value("undecided", std::uint64_t{0});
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
  json.update({{"suppressed", totals.suppressed},
               {"undecided", totals.undecided},
               {"generator", generator}});
  for (const Phase &phase : phases)
    json["phases"].push_back(
        {{"done", phase.done}, {"cases", phase.cases}, {"seconds", phase.seconds}});
  report::writeWhole(folder / fileName(shard), report::text(json));
}

} // namespace tenure::tool
