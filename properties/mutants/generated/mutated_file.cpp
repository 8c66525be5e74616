#include "mutated_file.h"

#include <algorithm>
#include <map>
#include <sstream>
#include <tuple>

namespace tenure::mutant {
namespace {

std::string numbered(std::string text, std::size_t number) {
  for (std::size_t at = 0; (at = text.find('$', at)) != std::string::npos;)
    text.replace(at, 1, std::to_string(number));
  return text;
}

} // namespace

void MutatedFile::add(std::string_view rule, Range subject, const std::string &function,
                      std::vector<Wrapping> wrappings) {
  if (std::ranges::none_of(mutants_, [&](const Mutant &known) {
        return known.rule == rule && known.subject.begin == subject.begin &&
               known.subject.end == subject.end;
      }))
    mutants_.push_back({rule, subject, function, std::move(wrappings)});
}

std::string MutatedFile::excerpt(Range range) const {
  constexpr std::size_t longest = 70;
  std::istringstream words(text_.substr(range.begin, range.end - range.begin));
  std::string line;
  for (std::string word; line.size() < longest && words >> word;)
    line += (line.empty() ? "" : " ") + word;
  return line;
}

std::string MutatedFile::rewrite(std::vector<std::string> &list) const {
  // At one offset, the wrappings that end there are closed, inner ones first, and then those that
  // begin there are opened, outer ones first.
  std::map<std::tuple<unsigned, bool, long, long>, std::string> insertions;
  std::map<std::string, unsigned> namesakes;
  long order = 0;
  for (const auto &[rule, subject, function, wrappings] : mutants_) {
    for (const auto &[range, before, after] : wrappings) {
      ++order;
      insertions[{range.begin, true, -long{range.end}, order}] = numbered(before, list.size());
      insertions[{range.end, false, -long{range.begin}, -order}] = numbered(after, list.size());
    }
    std::string name = name_ + ": " + function + ": " + std::string(rule) + ": " + excerpt(subject);
    if (const unsigned count = ++namesakes[name]; count > 1)
      name += " #" + std::to_string(count);
    const auto line = 1 + std::count(text_.begin(), text_.begin() + subject.begin, '\n');
    list.push_back(std::to_string(line) + "\t" + name);
  }
  std::string result;
  unsigned copied = 0;
  for (const auto &[place, inserted] : insertions) {
    const unsigned offset = std::get<0>(place);
    result.append(text_, copied, offset - copied).append(inserted);
    copied = offset;
  }
  return result.append(text_, copied);
}

} // namespace tenure::mutant
