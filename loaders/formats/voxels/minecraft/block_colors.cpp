#include "loaders/formats/voxels/minecraft/block_colors.h"

#include "loaders/io/codec/checksum.h"
#include "resources/embedded.h"

#include <map>
#include <sstream>

namespace cairn {
namespace {

/// Maximum number of words in a rule pattern. Keeps the lookup linear in the length of the block name.
constexpr int max_rule_word_count = 4;

struct ColorRule {
    std::size_t rank = 0;
    glm::vec3 color{};
    unsigned opacity = 255;
    float dye_fraction = 0;
};

using ColorRuleMap = std::map<std::string, ColorRule, std::less<>>;

ColorRuleMap read_color_rules() {
    ColorRuleMap rules;
    std::istringstream lines{std::string(get_embedded_file("blocks.txt"))};
    for (std::string line; std::getline(lines, line);) {
        std::istringstream fields(line);
        std::uint32_t rgb = 0;
        ColorRule rule;
        char prefix = 0;
        if (!(fields >> prefix >> std::hex >> rgb >> std::dec >> rule.opacity >> rule.dye_fraction) || prefix != '#')
            continue;
        rule.color = glm::uvec3(rgb >> 16U, rgb >> 8U, rgb) & 255U;
        rule.rank = rules.size();
        for (std::string pattern; fields >> pattern;) rules.emplace(pattern, rule);
    }
    return rules;
}

/// Returns the rule of lowest rank whose pattern occurs in `name`, or nullptr.
const ColorRule* find_color_rule(std::string_view name, const ColorRuleMap& rules) {
    const ColorRule* best_rule = nullptr;
    for (std::size_t word_begin = 0; word_begin < name.size();
         word_begin = std::min(name.find('_', word_begin), name.size()) + 1) {
        std::size_t word_end = word_begin;
        for (int word_count = 0; word_count < max_rule_word_count && word_end < name.size(); ++word_count) {
            word_end = name.find('_', word_end + 1);
            const auto rule_it = rules.find(name.substr(word_begin, word_end - word_begin));
            if (rule_it != rules.end() && (best_rule == nullptr || rule_it->second.rank < best_rule->rank))
                best_rule = &rule_it->second;
        }
    }
    return best_rule;
}

}  // namespace

Voxel get_block_by_name(std::string_view name) {
    static const ColorRuleMap rules = read_color_rules();
    name = name.substr(0, name.find('['));
    name.remove_prefix(name.find(':') + 1);
    if (name == "air" || name == "cave_air" || name == "void_air") return 0;
    const ColorRule* rule = find_color_rule(name, rules);
    if (rule == nullptr) return make_block((compute_crc32c(std::as_bytes(std::span(name))) & 0x3f3f3fU) + 0x707070U);

    const std::string_view dye_name = name.substr(0, name.find('_', name.starts_with("light_") ? 6 : 0));
    const auto dye_it = rules.find(dye_name);
    const glm::vec3 color =
        dye_it == rules.end() ? rule->color : glm::mix(rule->color, dye_it->second.color, rule->dye_fraction);
    return make_block(pack_rgb(color + 0.5F), rule->opacity);
}

VolumeStyle make_minecraft_style() {
    VolumeStyle style;
    style.transform[1][1] = -1;
    style.is_y_up = true;
    return style;
}

}  // namespace cairn
