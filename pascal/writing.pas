{ Writing a tree in the term syntax, which Prolog and pyid3 both read. }
unit writing;

{$mode objfpc}{$H+}

interface

uses
  tables, trees;

function class_text(const table: TTable; outcome: Integer): string;
procedure write_tree(const table: TTable; tree: PNode; const indent: string);

implementation

uses
  SysUtils;

function made_of(const name: string; allowed: TSysCharSet): Boolean;
var
  letter: Char;
begin
  Result := name <> '';
  for letter in name do
    Result := Result and (letter in allowed);
end;

{ 7 and -7 are, but 007 and -0 are not. }
function is_plain_integer(const name: string): Boolean;
var
  digits: string;
begin
  digits := name.Substring(Ord(name.StartsWith('-')));
  Result := (name = '0') or (made_of(digits, ['0'..'9']) and (digits[1] <> '0'));
end;

function name_text(const name: string): string;
var
  letter: Char;
begin
  if is_plain_integer(name)
    or (made_of(name, ['a'..'z', 'A'..'Z', '0'..'9', '_']) and (name[1] in ['a'..'z'])) then
    Exit(name);
  Result := '''';
  for letter in name do
    if letter in ['''', '\'] then
      Result := Result + '\' + letter
    else if letter < ' ' then
      Result := Result + Format('\x%x\', [Ord(letter)])
    else
      Result := Result + letter;
  Result := Result + '''';
end;

{ Briefly if the number can surely be told from that, and else in full. }
function number_text(number: Double): string;
var
  below, above: Double;
begin
  Result := FloatToStr(number);
  below := StrToFloat(Result) * (1 - 1e-18);
  above := StrToFloat(Result) * (1 + 1e-18);
  if (below <> number) or (above <> number) or (Pos('E', Result) > 0) then
    Str(number, Result);
  Result := Result.Trim.Replace('E+000', '');
end;

function value_text(const table: TTable; const value: TValue): string;
begin
  if value.numeric then
    Result := Format('cts(%s)', [number_text(value.number)])
  else
    Result := name_text(table.names[value.symbol]);
end;

function class_text(const table: TTable; outcome: Integer): string;
begin
  Result := value_text(table, table.schema.classes[outcome]);
end;

{ Terms count attributes from 1. }
function criterion_text(const table: TTable; const criterion: TCriterion): string;
const
  functors: array[TRelation] of string = ('eq', 'lt');
var
  right: string;
begin
  if criterion.is_pair then
    right := Format('attr(%d)', [criterion.other + 1])
  else
    right := value_text(table, criterion.constant);
  Result := Format('%s(attr(%d), %s)',
    [functors[criterion.relation], criterion.attribute + 1, right]);
end;

function certainty_text(certainty: Double): string;
begin
  if certainty = 1 then
    Result := '1.0'
  else
    Result := number_text(certainty);
end;

procedure write_tree(const table: TTable; tree: PNode; const indent: string);
begin
  if tree^.is_leaf then
    Write(indent, 'leaf(', class_text(table, tree^.outcome), ', ',
      certainty_text(tree^.certainty), ')')
  else
  begin
    WriteLn(indent, 'branch(', criterion_text(table, tree^.criterion), ',');
    write_tree(table, tree^.yes, indent + '  ');
    WriteLn(',');
    write_tree(table, tree^.no, indent + '  ');
    Write(')');
  end;
end;

end.
