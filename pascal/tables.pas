{ Examples, and the schema that says what their values are. }
unit tables;

{$mode objfpc}{$H+}

interface

type
  TKind = (discrete, binary, text_kind, continuous, date, datetime,
    time, duration);

  { A discrete value is the number of its name in TTable.names, so that two
    values are equal when their numbers are, whichever columns they are in. }
  TValue = record
    case numeric: Boolean of
      True: (number: Double);
      False: (symbol: Integer);
  end;

  TAttribute = record
    kind: TKind;
    values: array of TValue;  { of a discrete attribute, in declared order }
  end;

  TSchema = record
    attributes: array of TAttribute;
    classes: array of TValue;
  end;

  TExample = record
    values: array of TValue;
    outcome: Integer;  { its class, as a position in TSchema.classes }
  end;
  TExamples = array of TExample;

  TTable = record
    schema: TSchema;
    examples: TExamples;
    names: array of string;
  end;

const
  numeric_kinds = [continuous, date, datetime, time, duration];

function cts(number: Double): TValue;
function same(const a, b: TValue): Boolean;

implementation

function cts(number: Double): TValue;
begin
  Result.numeric := True;
  Result.number := number;
end;

function same(const a, b: TValue): Boolean;
begin
  if a.numeric <> b.numeric then
    Result := False
  else if a.numeric then
    Result := a.number = b.number
  else
    Result := a.symbol = b.symbol;
end;

end.
