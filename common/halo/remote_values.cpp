#include "common/halo/remote_values.h"

#include <map>
#include <utility>

namespace tercet {

RemoteValues::RemoteValues(const Communicator& world, std::span<const Address> wanted,
                           const std::function<std::size_t(Index)>& place_of)
    : wanted_count_(wanted.size()), transfers_(world) {
  std::vector<std::vector<Index>> keys(static_cast<std::size_t>(world.size()));
  std::map<int, std::vector<std::size_t>> places;  // by holder
  for (std::size_t place = 0; const auto& [rank, key] : wanted) {
    keys[static_cast<std::size_t>(rank)].push_back(key);
    places[rank].push_back(place++);
  }
  incoming_.reserve(places.size());
  for (const auto& [rank, list] : places)
    incoming_.push_back({rank, list, std::vector<double>(list.size())});
  keys = world.exchange(std::move(keys));
  for (int rank = 0; rank < world.size(); ++rank) {
    const std::vector<Index>& asked = keys[static_cast<std::size_t>(rank)];
    if (asked.empty()) continue;
    Link& link = outgoing_.emplace_back(Link{rank, {}, std::vector<double>(asked.size())});
    link.places.reserve(asked.size());
    for (const Index key : asked) link.places.push_back(place_of(key));
  }
}

std::vector<double> RemoteValues::fetch(std::span<const double> held) {
  const auto messages_of = [](std::vector<Link>& links) {
    std::vector<Transfers::Message> messages;
    messages.reserve(links.size());
    for (Link& link : links) messages.emplace_back(link.rank, std::span(link.values));
    return messages;
  };
  for (Link& link : outgoing_) {
    for (std::size_t k = 0; k < link.places.size(); ++k) link.values[k] = held[link.places[k]];
  }
  transfers_.start(messages_of(incoming_), messages_of(outgoing_));
  transfers_.finish();
  std::vector<double> wanted(wanted_count_);
  for (const Link& link : incoming_) {
    for (std::size_t k = 0; k < link.places.size(); ++k) wanted[link.places[k]] = link.values[k];
  }
  return wanted;
}

}  // namespace tercet
