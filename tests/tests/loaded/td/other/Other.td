include "toy/ToyBase.td"

class NamedDialect<string word> : Dialect { let name = word; }

// The name of this dialect cannot be seen without evaluating the file.
def Old_Dialect : NamedDialect<"o" # "ld"> { let usePropertiesForAttributes = 0; }

def Old_WaitOp : Op<Old_Dialect, "wait"> {
  let arguments = (ins I32Attr:$turns);
  let results = (outs Toy_Token:$done);
  let assemblyFormat = "$turns attr-dict";
}

// The bundled dialect of this name wins.
def Func_Dialect : Dialect { let name = "func"; }
def Func_ReturnOp : Op<Func_Dialect, "return"> { let assemblyFormat = "`never` attr-dict"; }
