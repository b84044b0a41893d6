pyid3_model(1).
attribute(job, discrete([' cook ', 'Zulässig', 'it\'s', nurse])).
attribute(debt, continuous).
attribute(limit, continuous).
attribute(vip, discrete([false, true])).
attribute(day, date).
attribute(at, datetime).
attribute(wait, continuous).
attribute(size, discrete(['S', 'M', 'L'])).
attribute(card, discrete([7, '1.2345678901234568e+16', '4111111111111111.0'])).
target(class, discrete([approve, refer, refuse])).
options([algorithm(c45)]).
reading([labels(text), inputs([id, job, debt, limit, vip, day, at, wait, size, card])]).
tree(
  seen([weights([approve - 140.0, refer - 122.0, refuse - 138.0]), ranges([2 - range(1.0e-07, 40, 7), 3 - range(3, 50, 0), 5 - range(19723, 19763, 0), 6 - range(1704038400, 1704142800, 0), 7 - range(5, 4000, 0)])], branch(le(attr(7), cts(5)),
    seen([weights([approve - 8.0, refer - 27.0, refuse - 78.0])], branch(le(attr(5), cts(19723)),
      seen([weights([refer - 4.0, refuse - 36.0])], leaf(refuse, 0.9)),
      seen([weights([approve - 8.0, refer - 23.0, refuse - 42.0])], switch(attr(9), [
        7 - seen([weights([approve - 1.0, refer - 7.0, refuse - 18.0])], leaf(refuse, 0.6923076923076923)),
        '1.2345678901234568e+16' - seen([weights([approve - 7.0, refer - 11.0, refuse - 4.0])], switch(attr(8), [
          'S' - seen([weights([refer - 6.0, refuse - 4.0])], leaf(refer, 0.6)),
          'M' - seen([weights([approve - 1.0, refer - 3.0])], leaf(refer, 0.75)),
          'L' - seen([weights([approve - 6.0, refer - 2.0])], branch(le(attr(6), cts(1704060000)),
            seen([weights([approve - 5.0])], leaf(approve, 1.0)),
            seen([weights([approve - 1.0, refer - 2.0])], leaf(refer, 0.6666666666666666))))])),
        '4111111111111111.0' - seen([weights([refer - 5.0, refuse - 20.0])], leaf(refuse, 0.8))])))),
    seen([weights([approve - 132.0, refer - 95.0, refuse - 60.0])], switch(attr(4), [
      false - seen([weights([approve - 34.0, refer - 52.0, refuse - 45.0])], switch(attr(9), [
        7 - seen([weights([approve - 7.0, refer - 18.0, refuse - 27.0])], switch(attr(1), [
          ' cook ' - seen([weights([approve - 2.4186046511626955, refer - 7.627906976744043, refuse - 0.837209302325391])], leaf(refer, 0.7008547008547154)),
          'Zulässig' - seen([weights([approve - 2.744186046511686, refer - 5.116279069767529, refuse - 11.488372093023372])], branch(le(attr(6), cts(1704060000)),
            seen([weights([approve - 2.744186046511686, refer - 5.116279069767529, refuse - 6.116279069767529])], switch(attr(8), [
              'S' - seen([weights([refer - 0.37209302325584304, refuse - 2.372093023255843])], leaf(refuse, 0.8644067796610092)),
              'M' - seen([weights([approve - 2.0, refer - 1.372093023255843, refuse - 3.372093023255843])], branch(le(attr(5), cts(19723)),
                seen([weights([refuse - 2.372093023255843])], leaf(refuse, 1.0)),
                seen([weights([approve - 2.0, refer - 1.372093023255843, refuse - 1.0])], branch(le(attr(6), cts(1704038400)),
                  seen([weights([refer - 1.372093023255843, refuse - 1.0])], leaf(refer, 0.5784313725490248)),
                  seen([weights([approve - 2.0])], leaf(approve, 1.0)))))),
              'L' - seen([weights([approve - 0.7441860465116861, refer - 3.372093023255843, refuse - 0.37209302325584304])], leaf(refer, 0.7512953367875518))])),
            seen([weights([refuse - 5.372093023255843])], leaf(refuse, 1.0)))),
          'it\'s' - seen([weights([approve - 1.3720930232557293, refer - 2.558139534883594, refuse - 5.744186046511459])], leaf(refuse, 0.5937500000000059)),
          nurse - seen([weights([approve - 0.4651162790696617, refer - 2.6976744186044925, refuse - 8.930232558139323])], switch(attr(8), [
            'S' - seen([weights([refer - 0.23255813953483084, refuse - 4.232558139534831])], leaf(refuse, 0.9479166666666773)),
            'M' - seen([weights([refer - 2.232558139534831, refuse - 0.23255813953483084])], leaf(refer, 0.905660377358508)),
            'L' - seen([weights([approve - 0.4651162790696617, refer - 0.23255813953483084, refuse - 4.465116279069662])], leaf(refuse, 0.8648648648648887))]))])),
        '1.2345678901234568e+16' - seen([weights([approve - 21.0, refer - 13.0, refuse - 5.0])], branch(le(attr(6), cts(1704038400)),
          seen([weights([approve - 2.0, refer - 4.0, refuse - 4.0])], branch(le(attr(7), cts(90)),
            seen([weights([approve - 2.0, refer - 2.0])], leaf(approve, 0.5)),
            seen([weights([refer - 2.0, refuse - 4.0])], leaf(refuse, 0.6666666666666666)))),
          seen([weights([approve - 19.0, refer - 9.0, refuse - 1.0])], branch(le(attr(2), cts(12.25)),
            seen([weights([approve - 17.56521739130426, refer - 4.347826086956388, refuse - 0.7826086956521294])], leaf(approve, 0.7739463601532619)),
            seen([weights([approve - 1.4347826086957411, refer - 4.652173913043612, refuse - 0.21739130434787057])], leaf(refer, 0.7379310344827485)))))),
        '4111111111111111.0' - seen([weights([approve - 6.0, refer - 21.0, refuse - 13.0])], branch(le(attr(6), cts(1704060000)),
          seen([weights([approve - 6.0, refer - 16.0, refuse - 7.0])], branch(le(attr(5), cts(19723)),
            seen([weights([approve - 1.0, refer - 4.0, refuse - 5.0])], switch(attr(1), [
              ' cook ' - seen([weights([approve - 1.0, refer - 1.0, refuse - 0.2222222222221717])], leaf(approve, 0.4500000000000102)),
              'Zulässig' - seen([weights([refuse - 2.2222222222221717])], leaf(refuse, 1.0)),
              'it\'s' - seen([weights([refer - 3.0, refuse - 0.33333333333337123])], leaf(refer, 0.8999999999999898)),
              nurse - seen([weights([refuse - 2.2222222222221717])], leaf(refuse, 1.0))])),
            seen([weights([approve - 5.0, refer - 12.0, refuse - 2.0])], switch(attr(8), [
              'S' - seen([weights([refer - 4.0])], leaf(refer, 1.0)),
              'M' - seen([weights([approve - 3.0, refer - 1.0, refuse - 1.0])], branch(le(attr(6), cts(1704038400)),
                seen([weights([refer - 1.0, refuse - 1.0])], leaf(refer, 0.5)),
                seen([weights([approve - 3.0])], leaf(approve, 1.0)))),
              'L' - seen([weights([approve - 2.0, refer - 7.0, refuse - 1.0])], branch(le(attr(3), cts(3)),
                seen([weights([approve - 2.0, refer - 1.0])], leaf(approve, 0.6666666666666666)),
                seen([weights([refer - 6.0, refuse - 1.0])], leaf(refer, 0.8571428571428571))))])))),
          seen([weights([refer - 5.0, refuse - 6.0])], branch(le(attr(2), cts(12.25)),
            seen([weights([refer - 5.0, refuse - 1.6000000000000227])], leaf(refer, 0.757575757575755)),
            seen([weights([refuse - 4.399999999999977])], leaf(refuse, 1.0))))))])),
      true - seen([weights([approve - 98.0, refer - 43.0, refuse - 15.0])], branch(le(attr(5), cts(19723)),
        seen([weights([approve - 15.0, refer - 12.0, refuse - 13.0])], switch(attr(9), [
          7 - seen([weights([approve - 4.0, refer - 9.0, refuse - 8.0])], switch(attr(8), [
            'S' - seen([weights([refer - 2.0, refuse - 6.0])], leaf(refuse, 0.75)),
            'M' - seen([weights([approve - 2.0, refer - 4.0, refuse - 1.0])], branch(le(attr(7), cts(90)),
              seen([weights([approve - 2.0, refuse - 1.0])], leaf(approve, 0.6666666666666666)),
              seen([weights([refer - 4.0])], leaf(refer, 1.0)))),
            'L' - seen([weights([approve - 2.0, refer - 3.0, refuse - 1.0])], branch(le(attr(3), cts(3)),
              seen([weights([refer - 2.0])], leaf(refer, 1.0)),
              seen([weights([approve - 2.0, refer - 1.0, refuse - 1.0])], leaf(approve, 0.5))))])),
          '1.2345678901234568e+16' - seen([weights([approve - 8.0, refuse - 1.0])], leaf(approve, 0.8888888888888888)),
          '4111111111111111.0' - seen([weights([approve - 3.0, refer - 3.0, refuse - 4.0])], branch(le(attr(3), cts(3)),
            seen([weights([refer - 1.0, refuse - 4.0])], leaf(refuse, 0.8)),
            seen([weights([approve - 3.0, refer - 2.0])], switch(attr(8), [
              'S' - seen([weights([refer - 2.0])], leaf(refer, 1.0)),
              'M' - seen([weights([])], leaf(approve, 0.6)),
              'L' - seen([weights([approve - 3.0])], leaf(approve, 1.0))]))))])),
        seen([weights([approve - 83.0, refer - 31.0, refuse - 2.0])], switch(attr(8), [
          'S' - seen([weights([approve - 23.0, refer - 21.0, refuse - 2.0])], branch(le(attr(6), cts(1704038400)),
            seen([weights([approve - 2.0, refer - 13.0])], leaf(refer, 0.8666666666666667)),
            seen([weights([approve - 21.0, refer - 8.0, refuse - 2.0])], branch(le(attr(2), cts(12.25)),
              seen([weights([approve - 18.40740740740739, refer - 2.7037037037036953, refuse - 0.7037037037036953])], leaf(approve, 0.8438030560271652)),
              seen([weights([approve - 2.5925925925926094, refer - 5.296296296296305, refuse - 1.2962962962963047])], leaf(refer, 0.5766129032258053)))))),
          'M' - seen([weights([approve - 28.0, refer - 6.0])], leaf(approve, 0.8235294117647058)),
          'L' - seen([weights([approve - 32.0, refer - 4.0])], leaf(approve, 0.8888888888888888))]))))]))))).
