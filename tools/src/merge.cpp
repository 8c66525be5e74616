// `tenure merge`: one result from the records of a campaign's shards.
#include "results.h"
#include "shard_record.h"
#include "tenure/report/output_file.h"

#include <fmt/format.h>

#include <fstream>
#include <map>
#include <set>
#include <sstream>

namespace tenure::tool {
namespace {

namespace fs = std::filesystem;

struct Part {
  fs::path path;
  ShardRecord record;
};

std::vector<fs::path> recordsBelow(const std::vector<std::string> &folders) {
  std::vector<fs::path> paths;
  for (const std::string &folder : folders) {
    // A shard that never ran has made no folder. It is named below, as missing.
    if (!fs::exists(folder))
      fmt::print(stderr, "tenure: there is no {}\n", folder);
    else if (!fs::is_directory(folder))
      paths.emplace_back(folder);
    else
      for (const fs::directory_entry &entry : fs::recursive_directory_iterator(folder))
        if (ShardRecord::isOne(entry.path()))
          paths.push_back(entry.path());
  }
  if (paths.empty())
    throw Error(Errc::InvalidArgument, "found no record of a search, shard-I-of-N.json, to merge");
  std::ranges::sort(paths);
  return paths;
}

/// By index. Of two records of one shard, the one that got further.
std::map<std::uint64_t, Part> readParts(const std::vector<std::string> &folders) {
  const auto progress = [](const ShardRecord &record) {
    return std::pair(record.finished, record.totals.cases);
  };
  std::map<std::uint64_t, Part> parts;
  for (const fs::path &path : recordsBelow(folders)) {
    const Part part{path, ShardRecord::read(path)};
    const Part &other = parts.empty() ? part : parts.begin()->second;
    Json ofEither = part.record.campaign; // A record has some options only if they were given.
    ofEither.update(other.record.campaign);
    for (const auto &[option, unused] : ofEither.items())
      if (const Json value = part.record.campaign.value(option, Json()),
          theirs = other.record.campaign.value(option, Json());
          value != theirs)
        throw Error(
            Errc::InvalidArgument,
            fmt::format("{} and {} are of different campaigns: {} is {} in one and {} in the other",
                        path.string(), other.path.string(), option, value.dump(), theirs.dump()));
    const auto [known, added] = parts.try_emplace(part.record.shard.index, part);
    if (progress(part.record) > progress(known->second.record))
      known->second = part;
  }
  return parts;
}

/// The smallest example of each kind, with its file copied into `out`.
std::map<std::string, report::Finding> smallestFindings(const std::map<std::uint64_t, Part> &parts,
                                                        const fs::path &out) {
  const auto rank = [](const report::Finding &finding) {
    const report::Reproducer &file = *finding.reproducer;
    return std::tuple(!file.repeats, file.steps, file.switches, file.text);
  };
  std::map<std::string, report::Finding> smallest;
  for (const auto &[index, part] : parts)
    for (report::Finding finding : part.record.findings) {
      // The folder may have come from another machine, so the file is looked for beside the record.
      std::string &file = finding.reproducer->file;
      file = part.path.parent_path() / fs::path(file).filename();
      // A search that was no shard, and stopped at its finding, has not worked the kind out.
      report::Finding &best =
          smallest[finding.kind.empty() ? std::string(id(finding.rule)) : finding.kind];
      if (!best.reproducer || rank(finding) < rank(best))
        best = std::move(finding);
    }
  for (auto &[kind, finding] : smallest) {
    report::Reproducer &reproducer = *finding.reproducer;
    const fs::path from = reproducer.file;
    std::ostringstream saved;
    const bool there = static_cast<bool>(saved << std::ifstream(from, std::ios::binary).rdbuf());
    reproducer.file = out / from.filename();
    report::writeWhole(reproducer.file, there ? saved.str() : reproducer.text);
  }
  return smallest;
}

} // namespace

Exit merge(const Arguments &arguments) {
  const std::map<std::uint64_t, Part> parts = readParts(arguments.files);
  const ShardRecord &first = parts.begin()->second.record;
  Results results(arguments);
  std::vector<std::uint64_t> missing, unfinished;
  std::set<unsigned> generators;
  for (std::uint64_t index = 1; index <= first.shard.count; ++index) {
    const auto part = parts.find(index);
    if (part == parts.end()) {
      missing.push_back(index);
      continue;
    }
    const ShardRecord &record = part->second.record;
    if (!record.finished)
      unfinished.push_back(index);
    generators.insert(record.generator);
    results.totals += record.totals;
    for (const ShardRecord::Phase &phase : record.phases)
      results.elapsed += properties::Seconds(phase.seconds);
  }
  for (auto &[kind, finding] : smallestFindings(parts, arguments.out))
    results.add(std::move(finding));
  if (generators.size() > 1 && !first.campaign.contains("program"))
    fmt::print(stderr,
               "tenure: the shards are from versions {} of the generator, which draw different "
               "cases from one seed\n",
               fmt::join(generators, " and "));
  std::string lacking;
  for (const auto &[shards, state] : {std::pair(&missing, "missing"), {&unfinished, "unfinished"}})
    if (!shards->empty())
      lacking += fmt::format("shard{} {} of {} {} {}\n", shards->size() == 1 ? "" : "s",
                             fmt::join(*shards, ", "), first.shard.count,
                             shards->size() == 1 ? "is" : "are", state);
  const Json seed = first.campaign.value("seed", Json());
  return results.finish(fmt::format("{}seed {}, {} merged: {}\n", lacking, seed.dump(),
                                    count(parts.size(), "shard"), results.tally()),
                        {{"seed", seed},
                         {"shards", first.shard.count},
                         {"generators", generators},
                         {"missing", missing},
                         {"unfinished", unfinished},
                         {"situations", situationsOf(results.totals)}},
                        lacking);
}

} // namespace tenure::tool
