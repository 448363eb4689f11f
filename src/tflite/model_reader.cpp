#include "tflite/model_reader.h"

#include <memory>

#include "graph/error.h"
#include "tflite/mapped_file.h"
#include "tflite/option_fields.h"
#include "tflite/schema.h"
#include "tflite/tensor_reader.h"

namespace opvet {
namespace {

constexpr int kMostOptionFields = 64;

// Says where an Error came from.
template <class Action>
void within(std::string_view part, size_t number, const Action& action) {
  try {
    action();
  } catch (const Error& error) {
    fail("{} {}: {}", part, number, error.what());
  }
}

void require_index(int64_t index, size_t count, std::string_view what) {
  require(index >= 0 && index < count, "{} {} is out of range: there are {}", what, index, count);
}

std::vector<TensorId> read_ids(const FileTable& table, int field, const Graph& graph,
                               bool may_be_absent = false) {
  std::vector<TensorId> ids = table.list<TensorId>(field);
  for (const TensorId id : ids) {
    if (id != kAbsent || !may_be_absent) require_index(id, graph.tensors.size(), "tensor");
  }
  return ids;
}

// Marks the inputs, and checks that the nodes can run in their order.
void trace_values(Graph& graph) {
  for (const TensorId id : graph.inputs) {
    Tensor& input = graph.tensors[id];
    require(input.role != Role::fed, "tensor {} is listed twice as an input", id);
    input = {.type = input.type,
             .shape = input.shape,
             .role = Role::fed,
             .quantization = std::move(input.quantization),
             .resizable_axes = input.resizable_axes,
             .name = std::move(input.name)};
  }
  std::vector<int> writers(graph.tensors.size(), -1);
  for (int node = 0; node < graph.nodes.size(); ++node) {
    for (const TensorId id : graph.nodes[node].outputs) {
      if (graph.tensors[id].role == Role::variable) continue;
      require(graph.tensors[id].role == Role::computed,
              "node {} writes tensor {}, which is a constant or an input", node, id);
      require(writers[id] < 0, "nodes {} and {} both write tensor {}", writers[id], node, id);
      writers[id] = node;
    }
  }
  const auto has_values = [&](TensorId id) {
    Tensor& tensor = graph.tensors[id];
    if (tensor.role != Role::computed || writers[id] >= 0) return true;
    // A file cannot tell an empty constant from no data.
    if (tensor.size() == 0) tensor.role = Role::constant;
    return tensor.size() == 0;
  };
  for (int node = 0; node < graph.nodes.size(); ++node) {
    for (const TensorId id : graph.nodes[node].inputs) {
      if (id == kAbsent) continue;
      require(has_values(id), "node {} reads tensor {}, which has no values", node, id);
      require(writers[id] < node,
              "node {} reads tensor {} before node {} writes it: the nodes form a cycle or are "
              "out of order",
              node, id, writers[id]);
    }
  }
  for (const TensorId id : graph.outputs)
    require(has_values(id), "no node writes the output tensor {}", id);
}

// Takes away subgraphs that nothing left calls, until none or only cycles remain.
void check_calls(const std::vector<Graph>& subgraphs) {
  std::vector<std::vector<int>> callees(subgraphs.size());
  std::vector<size_t> callers(subgraphs.size());
  for (size_t caller = 0; caller < subgraphs.size(); ++caller) {
    for (const Node& node : subgraphs[caller].nodes) {
      for (const int callee : called_subgraphs(node)) {
        require_index(callee, subgraphs.size(), "subgraph");
        callees[caller].push_back(callee);
        ++callers[callee];
      }
    }
  }
  std::vector<size_t> uncalled;
  for (size_t i = 0; i < callers.size(); ++i) {
    if (callers[i] == 0) uncalled.push_back(i);
  }
  for (size_t next = 0; next < uncalled.size(); ++next) {
    for (const int callee : callees[uncalled[next]]) {
      if (--callers[callee] == 0) uncalled.push_back(callee);
    }
  }
  require(uncalled.size() == subgraphs.size(), "its subgraphs call one another in a cycle");
}

class ModelReader {
 public:
  explicit ModelReader(std::span<const uint8_t> bytes)
      : file_(bytes),
        root_(FileTable::root(file_)),
        codes_(root_.tables(schema::model::kOperatorCodes)),
        tensors_(file_, root_) {}

  Model read() {
    const auto version = root_.scalar<uint32_t>(schema::model::kVersion);
    require(version == schema::kVersion, "it has schema version {}, and runtimes read only {}",
            version, schema::kVersion);
    Model model{.description = root_.text(schema::model::kDescription)};
    for (const FileTable& table : root_.tables(schema::model::kSubgraphs)) {
      file_.spend(2 * (sizeof(Graph) + sizeof(std::string)));
      within("subgraph", model.subgraphs.size(), [&] {
        model.subgraph_names.push_back(table.text(schema::subgraph::kName));
        model.subgraphs.push_back(subgraph(table));
      });
    }
    require(!model.subgraphs.empty(), "it has no subgraph");
    check_calls(model.subgraphs);
    for (const FileTable& table : root_.tables(schema::model::kSignatures)) {
      within("signature", model.signatures.size(),
             [&] { model.signatures.push_back(signature(table, model)); });
    }
    return model;
  }

 private:
  Graph subgraph(const FileTable& table) {
    Graph graph{.tensors = tensors_.read(table)};
    graph.inputs = read_ids(table, schema::subgraph::kInputs, graph);
    graph.outputs = read_ids(table, schema::subgraph::kOutputs, graph);
    const std::vector<FileTable> nodes = table.tables(schema::subgraph::kOperators);
    require(nodes.size() <= kMaxModelTensors, "it is limited to {} nodes", kMaxModelTensors);
    file_.spend(nodes.size() * sizeof(Node));
    graph.nodes.reserve(nodes.size());
    for (const FileTable& stored : nodes)
      within("node", graph.nodes.size(), [&] { graph.nodes.push_back(node(stored, graph)); });
    trace_values(graph);
    return graph;
  }

  Node node(const FileTable& table, const Graph& graph) {
    const auto index = table.scalar<uint32_t>(schema::node::kCodeIndex);
    require_index(index, codes_.size(), "operator code");
    const FileTable& code = codes_[index];
    // Old files fill only the field of one byte.
    Node result{.code = std::max<int32_t>(code.scalar<int32_t>(schema::code::kBuiltin),
                                          code.scalar<int8_t>(schema::code::kOldBuiltin)),
                .version = code.scalar<int32_t>(schema::code::kVersion, 1),
                .inputs = read_ids(table, schema::node::kInputs, graph, true),
                .outputs = read_ids(table, schema::node::kOutputs, graph),
                .intermediates = read_ids(table, schema::node::kIntermediates, graph),
                .custom_name = code.text(schema::code::kCustom)};
    require(result.code >= 0, "{} is no operator's code", result.code);
    read_options(table, result);

    const auto offset = table.scalar<uint64_t>(schema::node::kLargeCustomOffset);
    const std::span<const uint8_t> custom =
        offset > 1 ? file_.range(offset, table.scalar<uint64_t>(schema::node::kLargeCustomSize))
                   : table.view(schema::node::kCustomOptions);
    file_.spend(custom.size());
    if (!custom.empty()) result.custom_options = Bytes(custom.begin(), custom.end());
    return result;
  }

  void read_options(const FileTable& stored, Node& node) {
    const bool second = stored.scalar<uint8_t>(schema::node::kOptions2Tag) != 0;
    const auto tag =
        stored.scalar<uint8_t>(second ? schema::node::kOptions2Tag : schema::node::kOptionsTag);
    if (tag == 0) return;
    const FileTable table = stored.table(second ? schema::node::kOptions2 : schema::node::kOptions);
    if (!table.present()) return;
    node.table = {tag, second};
    require(table.field_count() <= kMostOptionFields, "its options have {} fields",
            table.field_count());
    for (int field = 0; field < table.field_count(); ++field) {
      if (!table.has(field)) continue;
      file_.spend(3 * sizeof(Options::Stored));
      const int width = element_width(kind_of_field(node.table, field));
      node.options.keep({static_cast<uint8_t>(field), static_cast<uint8_t>(width),
                         width != 0 ? table.raw_list(field, width) : table.raw_scalar(field)});
    }
  }

  Signature signature(const FileTable& table, const Model& model) {
    const auto index = table.scalar<uint32_t>(schema::signature::kSubgraph);
    require_index(index, model.subgraphs.size(), "subgraph");
    const Graph& graph = model.subgraphs[index];
    const auto ports = [&](int field) {
      std::vector<Signature::Port> result;
      for (const FileTable& port : table.tables(field)) {
        const auto id = port.scalar<uint32_t>(schema::port::kTensor);
        require_index(id, graph.tensors.size(), "tensor");
        file_.spend(2 * sizeof(Signature::Port));
        result.push_back({port.text(schema::port::kName), static_cast<TensorId>(id)});
      }
      return result;
    };
    file_.spend(2 * sizeof(Signature));
    return {table.text(schema::signature::kKey), static_cast<int>(index),
            ports(schema::signature::kInputs), ports(schema::signature::kOutputs)};
  }

  ModelFile file_;
  FileTable root_;
  std::vector<FileTable> codes_;
  TensorReader tensors_;
};

}  // namespace

Model read_model(std::span<const uint8_t> file) {
  require(!file.empty(), "it is empty");
  const std::string_view start(reinterpret_cast<const char*>(file.data()), file.size());
  require(
      start.size() >= 8 && start.substr(4, 4) == schema::kIdentifier, "it is not a .tflite model{}",
      start.starts_with("PK") || start.substr(std::min<size_t>(start.size(), 2)).starts_with("PK")
          ? ", but a zip archive; unpack it and give the model inside"
          : "");
  return ModelReader(file).read();
}

Model read_model_file(const std::string& path) {
  try {
    return read_model(MappedFile(path).bytes());
  } catch (const Error& error) {
    fail("cannot read the model {}: {}", path, error.what());
  }
}

}  // namespace opvet
