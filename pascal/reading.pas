{ Reading a table from a term file, as `pyid3 convert` writes it:

    attribute(size, continuous).
    attribute(fits, discrete([no, yes])).
    example([cts(1.5), yes]).

  The last attribute is the class. }
unit reading;

{$mode objfpc}{$H+}

interface

uses
  tables;

function read_table(const file_name: string): TTable;

implementation

uses
  StrUtils, SysUtils, scanner;

const
  kind_names: array[TKind] of string =
    ('discrete', 'binary', 'string', 'continuous', 'date', 'datetime',
     'time', 'duration');

type
  TColumn = record
    ignored: Boolean;
    attribute: TAttribute;
  end;
  TColumns = array of TColumn;

function symbol_for(const name: string; var table: TTable): TValue;
begin
  Result.numeric := False;
  Result.symbol := AnsiIndexStr(name, table.names);
  if Result.symbol < 0 then
  begin
    Result.symbol := Length(table.names);
    Insert(name, table.names, Result.symbol);
  end;
end;

function place_of(const value: TValue; const values: array of TValue): Integer;
begin
  Result := High(values);
  while (Result >= 0) and not same(values[Result], value) do
    Dec(Result);
end;

function read_column(input: TScanner; var table: TTable): TColumn;
var
  kind: string;
begin
  Result := Default(TColumn);
  input.next_word;  { its name; the tree calls it by its number }
  input.expect(',');
  kind := input.next_word;
  Result.ignored := kind = 'ignored';
  if Result.ignored then
    Exit;
  if AnsiIndexStr(kind, kind_names) < 0 then
    input.refuse(kind + ' is no type of attribute');
  Result.attribute.kind := TKind(AnsiIndexStr(kind, kind_names));
  if Result.attribute.kind in [discrete, binary] then
  begin
    if not input.accept('(') then
      input.refuse('list the values, as in discrete([no, yes]); pyid3 convert does that');
    input.expect('[');
    repeat
      with Result.attribute do
        Insert(symbol_for(input.next_word, table), values, Length(values));
    until not input.accept(',');
    input.expect(']');
    input.expect(')');
  end;
end;

function read_cell(input: TScanner): string;
begin
  if input.accept('cts(') then
  begin
    Result := input.next_word;
    input.expect(')');
  end
  else
    Result := input.next_word;
end;

function read_value(input: TScanner; const attribute: TAttribute; var table: TTable): TValue;
var
  cell: string;
  number: Double;
begin
  cell := read_cell(input);
  if cell = '?' then
    input.refuse('this program cannot learn from unknown values; leave the example out');
  if attribute.kind in numeric_kinds then
  begin
    if not TryStrToFloat(cell, number) then
      input.refuse(cell + ' is not a number');
    Exit(cts(number));
  end;
  Result := symbol_for(cell, table);
  if (attribute.kind <> text_kind) and (place_of(Result, attribute.values) < 0) then
    input.refuse(cell + ' is not among the values declared');
end;

function read_example(input: TScanner; const columns: TColumns; var table: TTable): TExample;
var
  i: Integer;
begin
  if (columns = nil) or (columns[High(columns)].attribute.values = nil) then
    input.refuse('declare the attributes first, ending with the discrete class');
  Result := Default(TExample);
  input.expect('[');
  for i := 0 to High(columns) - 1 do
  begin
    if columns[i].ignored then
      read_cell(input)
    else
      Insert(read_value(input, columns[i].attribute, table), Result.values, i);
    input.expect(',');
  end;
  with columns[High(columns)] do
    Result.outcome := place_of(read_value(input, attribute, table), attribute.values);
  input.expect(']');
end;

function schema_of(const columns: TColumns): TSchema;
var
  i: Integer;
begin
  Result := Default(TSchema);
  for i := 0 to High(columns) - 1 do
    if not columns[i].ignored then
      Insert(columns[i].attribute, Result.attributes, i);
  Result.classes := columns[High(columns)].attribute.values;
end;

{ An empty name stands for standard input. }
function read_table(const file_name: string): TTable;
var
  input: TScanner;
  columns: TColumns = nil;
begin
  Result := Default(TTable);
  input := TScanner.Create(file_name);
  try
    while not input.finished do
    begin
      if (Result.examples = nil) and input.accept('attribute(') then
        Insert(read_column(input, Result), columns, Length(columns))
      else if input.accept('example(') then
        Insert(read_example(input, columns, Result), Result.examples, Length(Result.examples))
      else
        input.refuse('expected attribute(...) and then example(...); pyid3 convert writes them');
      input.expect(')');
      input.expect('.');
    end;
    if Result.examples = nil then
      input.refuse('there are no examples to learn from');
    Result.schema := schema_of(columns);
  finally
    input.Free;
  end;
end;

end.
